import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { ADMIN_TOKEN, deploymentPath, newProject } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage, describeWithPostgres, runSql } from '../support/database.js';
import { runShiplock, serve, serverVariables } from '../support/process.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';

const cleanUp = useCleanUp();

async function newStorage(options?) {
  const { settings, drop } = await createTestStorage(options);
  cleanUp(drop);
  return settings;
}

async function started(...args: Parameters<typeof serve>) {
  const server = await serve(...args);
  cleanUp(() => server.stop('SIGKILL'));
  return server;
}

async function expectOneLine(variables, message) {
  const { code, stderr } = await runShiplock(['serve'], variables);
  expect(code).not.toBe(0);
  expect(stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(message)]);
}

test.each([
  [{ SHIPLOCK_PORT: 'http' }, /SHIPLOCK_PORT must be a number/],
  [{ SHIPLOCK_LEASE_SECONDS: '0' }, /SHIPLOCK_LEASE_SECONDS must be a whole number from 1 to 3600/],
  [
    { SHIPLOCK_DATABASE_URL: 'mysql://user:secret@127.0.0.1/db' },
    /^shiplock: SHIPLOCK_DATABASE_URL must start with postgres/,
  ],
  [{ SHIPLOCK_EVENTSTORE_URL: 'esdb://127.0.0.1:1' }, /SHIPLOCK_DATABASE_URL must be set/],
  [{ SHIPLOCK_HOST: '0.0.0.0', SHIPLOCK_ADMIN_TOKEN: 'short' }, /SHIPLOCK_ADMIN_TOKEN must be at least 16/],
])('%j stops the start with one line', expectOneLine);

test('embedded: the first start makes a private token, and kill -9 loses no claim', async () => {
  const storage = await newStorage({ embedded: true, firstStart: true });
  const noToken = { SHIPLOCK_ADMIN_TOKEN: undefined };
  const first = await started(storage, noToken);
  const tokenFile = join(storage.dataDir, 'admin-token');
  expect((await stat(tokenFile)).mode & 0o777).toBe(0o600);
  const token = (await readFile(tokenFile, 'utf8')).trim();
  await expectOneLine(serverVariables(storage), /Another process is using the data directory/);

  const claims = await Promise.all(Array.from({ length: 20 }, () => first.api.as(token).claim(newProject())));
  const { stdout, stderr } = await first.stop('SIGKILL');
  expect(stdout + stderr).not.toContain(token);

  const api = (await started(storage, noToken)).api.as(token);
  for (const claim of claims) {
    expect((await api.publish(claim.deployment.project)).body.deploymentId).toBe(claim.deployment.id);
    expect((await api.complete(claim)).body.deployment.status).toBe('succeeded');
  }
}, 120_000);

describeWithPostgres('on PostgreSQL', () => {
  test('a taken port stops the start; a stop answers what is under way; the log has ids and no secrets', async () => {
    const storage = await newStorage();
    const server = await started(storage, { SHIPLOCK_LOG_LEVEL: 'debug' });
    await expectOneLine(
      { ...serverVariables(storage), SHIPLOCK_PORT: new URL(server.url).port },
      /already in use. Change SHIPLOCK_PORT/,
    );

    const claim = await server.api.claim(newProject(), { key: 'a-private-key' });
    const waiting = server.api.get(`${deploymentPath(claim.deployment)}?wait=60&after=1000`);
    await server.api.heartbeat(claim);
    await server.api.deployment(claim);
    const { code, stdout } = await server.stop();
    expect(code).toBe(0);
    expect((await waiting).body.deployment.status).toBe('running');

    const lines = stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines).toContainEqual(
      expect.objectContaining({ requestId: claim.deployment.requestId, status: 201, principal: 'admin' }),
    );
    for (const secret of [
      ADMIN_TOKEN,
      claim.claimToken,
      'a-private-key',
      `:${new URL(storage.databaseUrl).password}@`,
    ])
      expect(stdout).not.toContain(secret);
  }, 90_000);

  test('with the database gone it answers 503 and grants nothing, then recovers with grace for the holders', async () => {
    const storage = await newStorage();
    const proxy = await TcpProxy.start(storage.databaseUrl);
    cleanUp(() => proxy.close());
    const { api } = await started({ ...storage, databaseUrl: proxy.url, eventStoreUrl: undefined });
    const [held, free] = [newProject(), newProject()];
    await api.deploy(free);
    const claim = await api.claim(held, { leaseSeconds: 2 });

    for (const fault of ['blackHole', 'cut']) {
      proxy[fault]();
      const answers = await Promise.all([
        api.publish(free, { key: 'k' }),
        api.heartbeat(claim),
        api.get('/v1/audit'),
        api.get('/readyz'),
      ]);
      expect(answers.map(({ body }) => body.code)).toEqual(Array(4).fill('store_unavailable'));
      expect(answers[0].body.detail).toMatch(/Do not deploy.*same Idempotency-Key/);
      expect((await api.get('/healthz')).status).toBe(200);
    }
    proxy.restore();

    // The lease ran out during the outage, yet the first decision after it still finds the claim held.
    const rival = await until(async () => {
      const answer = await api.publish(held);
      return answer.status !== 503 && answer;
    });
    expect(rival.body.code).toBe('publish_in_progress');
    expect((await api.publish(free, { key: 'k' })).status).toBe(201);
    await until(async () => (await api.deployment(claim)).status === 'abandoned');
  }, 90_000);

  test("kill -9 loses no claim, and a replica with a wrong clock keeps the database's time", async () => {
    const storage = await newStorage();
    const first = await started(storage);
    const claim = await first.api.claim(newProject());
    await first.stop('SIGKILL');

    const dayAhead = 'data:text/javascript,const now=Date.now;Date.now=()=>now()+864e5';
    const { api } = await started(storage, {}, ['--import', dayAhead]);
    expect((await api.publish(claim.deployment.project)).body.deploymentId).toBe(claim.deployment.id);
    const { endedAt } = (await api.complete(claim)).body.deployment;
    expect(Date.parse(endedAt)).toBeLessThan(Date.now() + 60_000);

    await runSql(storage.databaseUrl, 'delete from shiplock_views.deployments');
    expect(await runShiplock(['rebuild'], serverVariables(storage))).toMatchObject({
      code: 0,
      stdout: 'Rebuilt the views from 5 events.\n',
    });
    expect((await api.deployment(claim)).status).toBe('succeeded');
  }, 90_000);
});
