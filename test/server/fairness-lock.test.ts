import { jest } from '@jest/globals';
import { PostgresDatabase } from '../../src/database/postgres-database.js';
import { StreamFairnessLock } from '../../src/server/streams/fairness-lock.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage, describeWithPostgres, runSql } from '../support/database.js';
import { until } from '../support/until.js';

describeWithPostgres('the fairness lock of a stream', () => {
  const cleanUp = useCleanUp();
  let url: string;

  beforeEach(async () => {
    const { settings, drop } = await createTestStorage({ eventStoreServer: '' });
    cleanUp(drop);
    url = settings.databaseUrl!;
  });

  /** A replica that counts its statements, and by default waits for the lock however long it takes. */
  function newReplica({ lockTimeoutMs = 0 } = {}) {
    const database = new PostgresDatabase(url);
    cleanUp(() => database.close());
    const { urgent } = database;
    const asked = { forTheLock: 0, forRivals: 0 };
    const fairnessLock = new StreamFairnessLock(database);
    jest.spyOn(database, 'urgent', 'get').mockReturnValue({
      ...urgent,
      transaction: (work) =>
        urgent.transaction(
          (transaction) =>
            work({
              query(sql, values = []) {
                if (!sql.includes('pg_locks')) {
                  asked.forTheLock++;
                  return transaction.query(sql, [String(lockTimeoutMs), values[1]]);
                }
                asked.forRivals++;
                return transaction.query<any>(sql, values);
              },
            }),
          { slow: true },
        ),
    });
    return { fairnessLock, asked };
  }

  /** Appends back to back until it is stopped. */
  function keepBusy(fairnessLock: StreamFairnessLock) {
    let isBusy = true;
    const done = (async () => {
      while (isBusy) {
        await fairnessLock.take('shop');
        await new Promise(setImmediate);
        fairnessLock.release('shop', isBusy);
      }
    })();
    const stop = () => ((isBusy = false), done);
    cleanUp(stop);
    return stop;
  }

  const holders = () =>
    runSql(
      url,
      `select pid from pg_locks join pg_database on database = pg_database.oid
       where locktype = 'advisory' and granted and datname = current_database()`,
    );

  test('a busy replica keeps its turn while it is alone, and passes it on to one that waits', async () => {
    const [busy, rival] = [newReplica(), newReplica()];
    const stop = keepBusy(busy.fairnessLock);
    await until(() => busy.asked.forRivals >= 3);
    expect(busy.asked.forTheLock).toBe(1);

    await rival.fairnessLock.take('shop');
    await until(() => busy.asked.forTheLock === 2);
    rival.fairnessLock.release('shop', false);
    await stop();
    await until(async () => (await holders()).length === 0);
  });

  test('a replica that got no turn asks again while it keeps losing races', async () => {
    const [stalled, loser] = [newReplica(), newReplica({ lockTimeoutMs: 1 })];
    await stalled.fairnessLock.take('shop');
    cleanUp(() => stalled.fairnessLock.release('shop', false));
    await until(async () => {
      await loser.fairnessLock.take('shop');
      return loser.asked.forTheLock >= 2;
    });
    expect(await holders()).toHaveLength(1);
  });

  test('a turn that is no longer used is given up', async () => {
    const { fairnessLock } = newReplica();
    await fairnessLock.take('shop');
    expect(await holders()).toHaveLength(1);
    fairnessLock.release('shop', true);
    await until(async () => (await holders()).length === 0);
  });
});
