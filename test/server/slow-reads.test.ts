import { jest } from '@jest/globals';
import { Database } from '../../src/database/database.js';
import { newProject } from '../support/api.js';
import { describeWithPostgres, runSql } from '../support/database.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';

describeWithPostgres('searches that the database is slow to answer', () => {
  const cluster = useReplicas();
  const sql = (text: string) => runSql(cluster.storage.databaseUrl!, text);
  const sleepers = () =>
    sql(`select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'`);

  test('get 503 and are stopped, and those behind them 429, at no cost to caches, views or other reads', async () => {
    const { api } = cluster;
    const project = newProject();
    await api.deploy(project);
    await api.audit(project);
    // Reading the audit takes a minute, while writing to it stays quick.
    await sql(`
      alter table shiplock_views.audit rename to audit_rows;
      create view shiplock_views.audit as select * from shiplock_views.audit_rows where (select pg_sleep(60)) is not null`);
    const lost = jest.fn();
    cluster.replicas[0]!.app.get(Database).onConnectionLost(lost);

    const searches = Promise.all(Array.from({ length: 20 }, () => api.get('/v1/audit')));
    await until(async () => (await sleepers()).length > 0);
    expect((await api.deployment(await api.claim(project))).status).toBe('running');

    expect(new Set((await searches).map(({ status }) => status))).toEqual(new Set([503, 429]));
    expect(lost).not.toHaveBeenCalled();
    await until(async () => (await sleepers()).length === 0);
  });
});
