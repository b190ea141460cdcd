import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTestStorage, describeWithPostgresPrograms, runSql } from '../support/database.js';
import { PostgresServer } from '../support/postgres-server.js';
import { type Replica, startReplica } from '../support/replica.js';
import { until } from '../support/until.js';

describeWithPostgresPrograms('a replica is ready only while its database takes writes', () => {
  let postgres: PostgresServer, replica: Replica, drop;
  const sql = (statement: string) => runSql(postgres.url, statement);
  const readyz = async () => (await replica.api.get('/readyz')).status;
  const becomes = (status: number) => until(async () => (await readyz()) === status, { timeoutMs: 30_000 });

  const isStandby = () =>
    sql('select pg_is_in_recovery() as is').then(
      ([row]) => row.is,
      () => false,
    );

  async function set(name: string, value: string) {
    await sql(`alter system set ${name} = '${value}'`);
    await sql('select pg_reload_conf()');
  }

  beforeAll(async () => {
    postgres = await PostgresServer.start({ fsync: false });
    const storage = await createTestStorage({ embedded: true, firstStart: true });
    drop = storage.drop;
    replica = await startReplica({ ...storage.settings, databaseUrl: postgres.url });
  }, 90_000);
  afterEach(() => becomes(200));
  afterAll(async () => {
    await replica.stop();
    await postgres.destroy();
    await drop();
  });

  test('not when it has become a standby', async () => {
    const [{ data_directory }] = await sql('show data_directory');
    await postgres.stop();
    writeFileSync(join(data_directory, 'standby.signal'), '');
    const starting = postgres.start();
    await until(isStandby);
    await becomes(503);
    for (let probe = 0; probe < 5; probe++) expect(await readyz()).toBe(503);
    await sql('select pg_promote()');
    await starting;
  });

  test('not when it is read-only', async () => {
    await set('default_transaction_read_only', 'on');
    await becomes(503);
    await set('default_transaction_read_only', 'off');
  });

  test('not when its synchronous standby is missing, though no one publishes', async () => {
    await set('synchronous_standby_names', 'absent');
    await becomes(503);
    await set('synchronous_standby_names', '');
  });

  test('not when the log has no room, and again once it has, though no one publishes', async () => {
    await sql(`
      create function no_room() returns trigger language plpgsql as 'begin raise disk_full; end';
      create trigger no_room before insert on shiplock.events for each row execute function no_room()`);
    expect((await replica.api.publish('shop')).status).toBe(503);
    expect(await readyz()).toBe(503);
    await sql('drop trigger no_room on shiplock.events');
    await becomes(200);
    expect(await sql(`select from shiplock.events where stream = 'probe'`)).toEqual([]);
  });
});
