import { join } from 'node:path';
import { bodyOf } from '../support/api.js';
import { createTestStorage, describeWithPostgres } from '../support/database.js';
import { runShiplock, serve, serverVariables } from '../support/process.js';
import { until } from '../support/until.js';
import { useServer } from './fixture.js';

describeWithPostgres('when the server loses history and does not notice', () => {
  const t = useServer();
  const WORK = 'echo $SHIPLOCK_PROGRESS_URL >> "$DIR/began"; exec sleep 60';

  test('holders that it has forgotten stop at once and leave, and one that it knows hears a cancel', async () => {
    const [original, copy] = [await createTestStorage(), await createTestStorage()];
    let server = await serve(original.settings);
    t.cleanUp(async () => {
      await server.stop('SIGKILL');
      await Promise.all([original.drop(), copy.drop()]);
    });
    const { api } = server;
    const variables = { SHIPLOCK_URL: server.url };
    const port = new URL(server.url).port;
    // With this lease, the next heartbeat comes after the test's time limit.
    const run = (environment: string) =>
      t.run(WORK, ['-e', environment, '--on-conflict', 'queue', '--lease', '1h'], variables);
    const claim = (environment: string, more: object = {}) => api.claim(t.project, { environment, ...more });

    const holders = [await claim('queued'), await claim('fence')];
    const ahead = await claim('fence', { onConflict: 'queue' });
    const unstarted = await claim('unstarted', { runBy: 'orchestrator', leaseSeconds: 3600 });
    const [queued, fence, known] = [run('queued'), run('fence'), run('known')];
    await Promise.all([queued.says(/in the queue/), fence.says(/in the queue/), t.untilLines('began')]);
    const backup = join(t.directory, 'backup.jsonl');
    expect((await runShiplock(['backup', backup], serverVariables(original.settings))).code).toBe(0);

    await api.cancel(ahead);
    for (const holder of holders) await api.complete(holder);
    const unknown = run('unknown');
    const worker = t.start(['worker', '--project', t.project, '--', 'sh', '-c', WORK], variables);
    const [progressOfKnown] = await t.untilLines('began', 5);
    // This puts its revision above any that the copy will reach.
    await fetch(progressOfKnown!, { method: 'POST', body: 'half-way' });
    expect((await runShiplock(['restore', '--move', backup], serverVariables(copy.settings))).code).toBe(0);

    // At another address, the copy gives the waiter of `fence` its turn with a later fence.
    const elsewhere = await serve(copy.settings);
    t.cleanUp(() => elsewhere.stop('SIGKILL'));
    for (const each of [holders[1], ahead]) bodyOf(await elsewhere.api.complete(each));
    await Promise.all([elsewhere.stop('SIGKILL'), server.stop('SIGKILL')]);
    server = await serve(copy.settings, { SHIPLOCK_PORT: port });

    const exits = await Promise.all([unknown, queued, fence].map(({ exited }) => exited));
    expect(exits.map(({ code }) => code)).toEqual([76, 76, 76]);
    expect(await api.environment(t.project, 'queued')).toMatchObject({ queue: [] });
    expect(await api.environment(t.project, 'fence')).toMatchObject({
      current: null,
      liveUncertain: expect.any(String),
    });
    await until(async () => (await api.deployment(unstarted)).status === 'cancelled');
    expect((await worker.stop()).code).toBe(0);
    expect(t.lines('began')).toHaveLength(5);

    await api.cancel({ deployment: (await api.environment(t.project, 'known')).current });
    expect((await known.exited).code).toBe(80);
  }, 90_000);
});
