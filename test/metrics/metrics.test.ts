import { readFileSync } from 'node:fs';
import { REHEARSAL_PREFIX } from '../../src/contract/index.js';
import { type Api, deploymentPath } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage, describeWithPostgres, runSql } from '../support/database.js';
import { ManualClock } from '../support/manual-clock.js';
import { startReplica } from '../support/replica.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';

async function scrape(api: Api) {
  const { status, headers, body: text } = await api.as(null).get('/metrics');
  expect([status, headers.get('content-type')]).toEqual([200, 'text/plain; version=0.0.4; charset=utf-8']);
  const samples = [...text.matchAll(/^shiplock_(\S+) (\S+)$/gm)].map(([, name, value]) => [name, +value]);
  return { text, ...Object.fromEntries(samples) };
}

describeWithPostgres('metrics', () => {
  const cleanUp = useCleanUp();
  async function start() {
    const { settings, drop } = await createTestStorage();
    cleanUp(drop);
    const proxy = await TcpProxy.start(settings.databaseUrl!);
    cleanUp(() => proxy.close());
    const clock = new ManualClock();
    const { api, stop } = await startReplica({ ...settings, databaseUrl: proxy.url }, { clock });
    cleanUp(stop);
    return { api, clock, proxy, sql: (text: string) => runSql(settings.databaseUrl!, text) };
  }

  test('count what happened, name no project, and have every series that the alerts and docs name', async () => {
    const { api, clock } = await start();
    await api.deploy(`${REHEARSAL_PREFIX}hidden`);
    const done = await api.deploy('hidden-a');
    const silent = await api.claim('hidden-a', { leaseSeconds: 1 });
    clock.advance(1);
    await until(async () => (await api.deployment(silent)).status === 'abandoned');
    await api.claim('hidden-b', { runBy: 'orchestrator' });
    await api.claim('hidden-c');
    await api.publish('hidden-b');
    for (const project of ['hidden-b', 'hidden-b', 'hidden-c'])
      await api.claim(project, { onConflict: 'queue' });
    await api.as('wrong').publish('hidden-d');
    await api.get('/hidden-route');

    const metrics = await scrape(api);
    expect(metrics).toMatchObject({
      'claims_total{run_by="caller"}': 3,
      'claims_total{run_by="orchestrator"}': 1,
      'rejections_total{code="publish_in_progress"}': 1,
      'rejections_total{code="slug_taken"}': 0,
      'abandonments_total{reason="silent"}': 1,
      'deployments_ended_total{status="succeeded"}': 1,
      'http_problems_total{code="unauthenticated"}': 1,
      'http_requests_total{route="publish",status="202"}': 3,
      'http_request_duration_seconds_count{route="publish"}': 10,
      'http_request_duration_seconds_bucket{le="+Inf",route="publish"}': 10,
      queue_depth: 3,
      longest_queue: 2,
      deployments_unstarted: 1,
      deployments_running: 1,
      store_up: 1,
    });
    expect(metrics['http_request_duration_seconds_sum{route="publish"}']).toBeGreaterThan(0);
    expect(metrics.text).not.toContain('hidden');

    await api.get(`${deploymentPath(done.deployment)}?wait=1`);
    const timed = 'http_request_duration_seconds_count{route="getDeployment"}';
    expect(metrics[timed]).toBeGreaterThan(0);
    expect((await scrape(api))[timed]).toBe(metrics[timed]);

    const served = [...metrics.text.matchAll(/^# TYPE (shiplock_\w+)/gm)].map(([, name]) => name);
    const namesIn = (file: string) =>
      new Set(
        readFileSync(file, 'utf8')
          .replaceAll('_bucket', '')
          .match(/shiplock_\w+/g),
      );
    expect(served).toEqual(expect.arrayContaining([...namesIn('examples/prometheus-alerts.yml')]));
    expect(namesIn('docs/metrics.md')).toEqual(new Set(served));
  });

  test.each(['cut', 'blackHole'] as const)('still answer when the database is lost: %s', async (fault) => {
    const { api, proxy } = await start();
    await api.claim('shop');
    proxy[fault]();
    const metrics = await scrape(api);
    expect(metrics).toMatchObject({ store_up: 0, 'claims_total{run_by="caller"}': 1 });
    expect(metrics).not.toHaveProperty('queue_depth');

    proxy.restore();
    await until(async () => (await scrape(api)).deployments_running === 1);
  });

  test('show a lag that grows for as long as the views are stuck', async () => {
    const { api, sql } = await start();
    await sql('alter table shiplock_views.audit rename to out_of_reach');
    await api.claim('shop');
    await until(async () => (await scrape(api)).projection_lag_seconds > 1.5);
    expect((await scrape(api)).store_up).toBe(1);
    await sql('alter table shiplock_views.out_of_reach rename to audit');
    await until(async () => (await scrape(api)).projection_lag_seconds < 1);
  });
});
