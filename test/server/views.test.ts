import { dueEnvironments } from '../../projections/environments/queries.js';
import { rebuildViews } from '../../projections/rebuild.js';
import { VIEWS_VERSION } from '../../projections/schema.js';
import { Database } from '../../src/database/database.js';
import { useReplicas as useSessions } from '../store/postgres-replicas.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage, describeWithPostgres, runSql } from '../support/database.js';
import { startReplica, useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';

describeWithPostgres('views of another release', () => {
  const cleanUp = useCleanUp();

  test('are rebuilt at the start if they are older, and refused if they are newer', async () => {
    const { settings, drop } = await createTestStorage();
    cleanUp(drop);
    const sql = (text: string) => runSql(settings.databaseUrl!, text);
    const before = await startReplica(settings);
    await before.api.deploy('shop', { version: 'v1' });
    const environment = await before.api.environment('shop');
    await before.stop();

    await sql(`update shiplock_views.checkpoint set version = ${VIEWS_VERSION + 1}`);
    await expect(startReplica(settings)).rejects.toThrow('written by a newer Shiplock');

    await sql(`update shiplock_views.checkpoint set version = ${VIEWS_VERSION - 1};
      alter table shiplock_views.environments drop column deployment_ids`);
    const together = await Promise.all([startReplica(settings), startReplica(settings)]);
    for (const replica of together) cleanUp(() => replica.stop());
    for (const { api } of together) expect(await api.environment('shop')).toEqual(environment);
  });
});

describeWithPostgres('views in use', () => {
  const cluster = useReplicas();
  const { holdOpen } = useSessions();
  const rebuild = () =>
    rebuildViews({ database: cluster.replicas[0]!.app.get(Database), store: cluster.storeOf() });

  test('a swap that waits for one reader does not deadlock with the next', async () => {
    const url = cluster.storage.databaseUrl!;
    const blocked = `select from pg_stat_activity
      where datname = current_database() and wait_event_type = 'Lock' and query like $1`;
    const untilBlocked = (query: string) =>
      until(async () => (await runSql(url, blocked, [query])).length > 0);
    await cluster.api.deploy('shop', { version: 'v1' });
    await cluster.api.environment('shop');
    const release = await holdOpen(url, 'select from shiplock_views.deployments');
    const rebuilt = rebuild();
    await untilBlocked('drop schema%');
    const read = runSql(url, 'select from shiplock_views.environments, shiplock_views.deployments');
    await untilBlocked('select from shiplock_views.environments,%');
    await release();
    expect(await Promise.all([rebuilt, read])).toEqual([3, [{}]]);
  });

  test('rebuilt tables are vacuumed like any other', async () => {
    await rebuild();
    const tables = await runSql(
      cluster.storage.databaseUrl!,
      `select relname, reloptions from pg_class where relnamespace = 'shiplock_views'::regnamespace and reloptions is not null`,
    );
    expect(tables).toEqual([{ relname: 'environments', reloptions: ['fillfactor=70'] }]);
  });

  test('a lost row does not keep other projects from being abandoned', async () => {
    const { api, clock } = cluster;
    const damaged = await api.claim('damaged', { leaseSeconds: 10 });
    const silent = await api.claim('silent', { leaseSeconds: 20 });
    await api.deployment(silent);
    await runSql(cluster.storage.databaseUrl!, 'delete from shiplock_views.deployments where id = $1', [
      damaged.deployment.id,
    ]);
    clock.advance(60);
    await until(async () => (await api.deployment(silent)).status === 'abandoned');

    await rebuild();
    await until(async () => (await api.deployment(damaged)).status === 'abandoned');
    expect((await api.environment('damaged')).current).toBeNull();
  });

  test('more deadlines of one moment than fit on a page are each found once', async () => {
    const { api, clock } = cluster;
    const projects = Array.from({ length: 520 }, (_, n) => `due-${n}`);
    await Promise.all(projects.map((project) => api.claim(project, { leaseSeconds: 1 })));
    await api.get('/readyz');
    const pages = [];
    for await (const page of dueEnvironments(
      cluster.replicas[0]!.app.get(Database),
      clock.now() + 1000,
      () => {},
    ))
      pages.push(page);
    expect(pages).toHaveLength(2);
    expect(pages.flat().map(({ project }) => project)).toEqual(projects.sort());
  });
});
