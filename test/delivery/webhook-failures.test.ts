import { Database } from '../../src/database/database.js';
import { useCleanUp } from '../support/clean-up.js';
import { describeWithPostgres, runSql } from '../support/database.js';
import { until } from '../support/until.js';
import { newSite, startReceiver, webhooksTo } from './test-receiver.js';

const cleanUp = useCleanUp();

describeWithPostgres('webhooks to a receiver that fails', () => {
  test('pass a receiver that hangs or redirects, and never show its URL', async () => {
    const site = await newSite(cleanUp);
    const elsewhere = await startReceiver(cleanUp);
    const hanging = await startReceiver(cleanUp, () => 'hang');
    const moved = await startReceiver(cleanUp, () => [307, { location: elsewhere.url }]);
    const healthy = await startReceiver(cleanUp);
    const { api, app } = await site.start(webhooksTo(hanging, moved, healthy));
    for (const version of ['v1', 'v2', 'v3']) await api.deploy('shop', { version });
    await Promise.all([healthy.read(3), hanging.read(1)]);
    expect(hanging.versions()).toEqual(['v1']);
    hanging.hangUp();

    await until(() => ['HTTP 307', 'ECONNRESET'].every((cause) => site.logged.join().includes(cause)));
    const metrics = (await api.get('/metrics')).body;
    expect(metrics).toContain('shiplock_delivery_failures_total{receiver="webhook-2"} 1\n');
    expect(elsewhere.received).toEqual([]);
    const stored = await app
      .get(Database)
      .query('select * from shiplock.senders full join shiplock.webhook_cursors using (receiver)');
    expect(stored).toHaveLength(3);
    expect(JSON.stringify([site.logged, metrics, stored])).not.toContain('private-path');
  });

  test('set a refused message aside, try it again later, and give it up after three days', async () => {
    const site = await newSite(cleanUp);
    const refusals: Record<string, number> = { refused: 400, crashes: 500 };
    const receiver = await startReceiver(
      cleanUp,
      ({ payload }) => refusals[payload.deployment.version] ?? 200,
    );
    const { api } = await site.start(webhooksTo(receiver));
    const retries = () => runSql(site.storage.databaseUrl!, 'select from shiplock.webhook_retries');
    for (const version of ['refused', 'crashes', 'fine']) await api.deploy('shop', { version });
    await site.hurry(() => receiver.versions().includes('fine'), 1);
    expect(await retries()).toHaveLength(2);

    delete refusals.crashes;
    await site.hurry(async () => (await retries()).length === 1, 60);
    // An attempt that is still under way would set its next time from the new clock, which then never gets there.
    const due = 'select from shiplock.webhook_retries where due_at <= $1';
    await until(async () => (await runSql(site.storage.databaseUrl!, due, [site.clock.iso()])).length === 0);
    site.clock.advance(72 * 3600);
    await until(async () => (await retries()).length === 0);
    expect((await api.get('/metrics')).body).toContain('deliveries_dropped_total{receiver="webhook-1"} 1\n');
    expect(receiver.versions().filter((version) => version === 'fine')).toHaveLength(1);
  });

  test('leave a URL that is gone alone for an hour, and lose nothing', async () => {
    const site = await newSite(cleanUp);
    const times: number[] = [];
    const receiver = await startReceiver(cleanUp, () => (times.push(site.clock.now()) === 1 ? 410 : 200));
    const { api } = await site.start(webhooksTo(receiver));
    const reportsFailing = async (value: number) =>
      (await api.get('/metrics')).body.includes(`shiplock_webhook_failing{receiver="webhook-1"} ${value}\n`);
    await api.deploy('shop');
    await until(() => reportsFailing(1));
    await site.hurry(() => times.length === 2, 100);
    expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(3_600_000);
    await until(() => reportsFailing(0));
  });

  test('honour Retry-After, and the configured event types', async () => {
    const site = await newSite(cleanUp);
    const times: number[] = [];
    const receiver = await startReceiver(cleanUp, () =>
      times.push(site.clock.now()) === 1 ? [429, { 'retry-after': '600' }] : 200,
    );
    const { api } = await site.start({ ...webhooksTo(receiver), SHIPLOCK_WEBHOOK_EVENTS: 'PublishRejected' });
    await api.deploy('shop');
    await api.claim('shop');
    await api.publish('shop', { actor: 'agent' });
    await site.hurry(() => times.length === 2, 30);
    expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(600_000);
    expect(receiver.received[1]!.payload.text).toBe(
      'Publish of `shop` in `production` by `agent` via token `admin` was not started: another publish was already in progress.',
    );
  });
});
