import { jest } from '@jest/globals';
import { DatabaseUnavailableError } from '../../src/database/database.js';
import { openDatabase } from '../../src/database/open-database.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage, describeWithPostgres, runSql } from '../support/database.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';

const cleanUp = useCleanUp();

test.each(['mysql://app:secret@127.0.0.1/app', 'postgres://app:secret@127.0.0.1:port/app'])(
  'the URL %s is refused without being repeated',
  async (url) => {
    const error = await openDatabase({ url }).catch((error) => error);
    expect(error.message).toContain('must look like postgres://');
    expect(error.message).not.toContain('secret');
  },
);

describeWithPostgres('a PostgreSQL server', () => {
  let url: string;
  let name: string;

  beforeEach(async () => {
    const { settings, drop } = await createTestStorage();
    cleanUp(drop);
    url = settings.databaseUrl!;
    name = new URL(url).pathname.slice(1);
  });

  async function open(at = url) {
    const database = await openDatabase({ url: at });
    cleanUp(() => database.close());
    return database;
  }

  async function openThroughProxy() {
    const proxy = await TcpProxy.start(url);
    cleanUp(() => proxy.close());
    const database = await open(proxy.url);
    const lost = jest.fn();
    database.onConnectionLost(lost);
    return { proxy, database, lost };
  }

  test('urgent statements do not queue behind a crowd of others', async () => {
    const database = await open();
    let disperse;
    const dispersed = new Promise((resolve) => (disperse = resolve));
    const crowd = Array.from({ length: 30 }, () => database.transaction(() => dispersed, { slow: true }));
    await expect(database.urgent.query('select 1 as one').finally(disperse)).resolves.toEqual([{ one: 1 }]);
    await Promise.allSettled(crowd);
  });

  test('replicas that start together migrate once, whatever the default isolation', async () => {
    await runSql(url, `alter database ${name} set default_transaction_isolation = 'serializable'`);
    await Promise.all(Array.from({ length: 6 }, () => open()));
    expect(await runSql(url, 'select from shiplock.migrations where version = 1')).toHaveLength(1);
  });

  test('a database that is not UTF-8 is refused', async () => {
    await runSql(url, `create database ${name}_l template template0 encoding 'LATIN1' locale 'C'`);
    cleanUp(() => runSql(url, `drop database ${name}_l with (force)`));
    await expect(open(url.replace(name, `${name}_l`))).rejects.toThrow(/has the encoding LATIN1.*UTF8/);
  });

  test('a transaction has time limits unless it is slow, and leaves no setting behind', async () => {
    const database = await open();
    const sql = `select current_setting('statement_timeout') <> '0' as statement,
      current_setting('idle_in_transaction_session_timeout') <> '0' as idle`;
    const before = await database.query(sql);
    const limits = (slow: boolean) => database.transaction((transaction) => transaction.query(sql), { slow });
    expect(await limits(true)).toEqual([{ statement: false, idle: false }]);
    expect(await limits(false)).toEqual([{ statement: true, idle: true }]);
    expect(await database.query(sql)).toEqual(before);
  });

  test('statements sent together each have the whole time limit', async () => {
    const { database, lost } = await openThroughProxy();
    await database.transaction((transaction) =>
      Promise.all([1, 2, 3, 4].map(() => transaction.query('select pg_sleep(0.8)'))),
    );
    expect(lost).not.toHaveBeenCalled();
  });

  test('a transaction that the server ends while it is idle fails as unavailable', async () => {
    const { database, lost } = await openThroughProxy();
    const paused = database.transaction(async (transaction) => {
      await transaction.query('set local idle_in_transaction_session_timeout = 1');
      await until(() => lost.mock.calls.length);
    });
    await expect(paused).rejects.toThrow(/is unavailable: .*idle-in-transaction/);
    expect(await database.query('select 1 as one')).toEqual([{ one: 1 }]);
  });

  test('an outage is reported, names the server but not the password, and passes', async () => {
    const { proxy, database, lost } = await openThroughProxy();
    proxy.cut();
    await until(() => lost.mock.calls.length);
    const error = await database.query('select 1').catch((error) => error);
    expect(error).toBeInstanceOf(DatabaseUnavailableError);
    expect(error.message).toContain(`127.0.0.1:${proxy.port}/${name}`);
    expect(error.message).not.toContain(`:${new URL(url).password}@`);

    proxy.restore();
    expect(await database.query('select 1 as one')).toEqual([{ one: 1 }]);
  });

  test('a silent server fails queries, transactions and new connections alike', async () => {
    const { proxy, database, lost } = await openThroughProxy();
    await Promise.all([database.query('select 1'), database.query('select 1')]);
    proxy.blackHole();
    const calls = [
      database.query('select 1'),
      database.transaction((transaction) => transaction.query('select 1')),
      ...Array.from({ length: 15 }, () => database.query('select 1')),
    ];
    await Promise.all(calls.map((call) => expect(call).rejects.toThrow(DatabaseUnavailableError)));
    expect(lost).toHaveBeenCalled();

    proxy.restore();
    expect(await database.query('select 1 as one')).toEqual([{ one: 1 }]);
  });
});
