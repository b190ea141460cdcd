import { VIEWS_VERSION } from '../../projections/schema.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage, describeWithPostgres, runSql } from '../support/database.js';
import { startReplica } from '../support/replica.js';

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
    const after = await startReplica(settings);
    cleanUp(() => after.stop());
    expect(await after.api.environment('shop')).toEqual(environment);
  });
});
