import { auditView } from '../../projections/audit/view.js';
import { rebuildViews } from '../../projections/rebuild.js';
import { ALL_VIEWS } from '../../projections/schema.js';
import { Database } from '../../src/database/database.js';
import { newProject } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { useReplicas } from '../support/replica.js';

describe('one replica', () => {
  const cluster = useReplicas();

  test('rebuilding the views gives the same rows', async () => {
    const database = cluster.replicas[0].app.get(Database);
    const rows = () =>
      Promise.all(
        ALL_VIEWS.map(({ table, key }) =>
          database.query(`select * from shiplock_views.${table} order by ${key.join()}`),
        ),
      );
    await cluster.api.get('/readyz');
    const before = await rows();
    await database.query('delete from shiplock_views.deployments');
    expect(await rebuildViews({ database, store: cluster.storeOf() })).toBe(
      before[ALL_VIEWS.indexOf(auditView)].length,
    );
    expect(await rows()).toEqual(before);
  });
});

describeWithPostgres('two replicas', () => {
  const cluster = useReplicas({ count: 2 });

  test('a read sees every acknowledged write, even while the views are rebuilt', async () => {
    const project = newProject();
    const storage = { database: cluster.replicas[0].app.get(Database), store: cluster.storeOf() };
    let isRebuilding = true;
    const rebuilds = rebuildViews(storage)
      .then(() => rebuildViews(storage))
      .finally(() => (isRebuilding = false));
    let deploys = 0;
    for (; isRebuilding || deploys < 20; deploys++) {
      await cluster.via(deploys).deploy(project, { version: `v${deploys}` });
      expect((await cluster.via(deploys + 1).environment(project)).live.version).toBe(`v${deploys}`);
    }
    await rebuilds;
    const audit = await cluster.api.audit(project);
    expect(audit.map(({ id }) => id - audit[0].id)).toEqual([...Array(deploys * 3).keys()]);
  });
});
