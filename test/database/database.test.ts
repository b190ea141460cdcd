import { DatabaseUnavailableError, type Database, type Queryable } from '../../src/database/database.js';
import { migrate } from '../../src/database/migrate.js';
import { openStorage } from '../../src/store/open-storage.js';
import { createTestStorage, describeWithPostgres } from '../support/database.js';

function databaseContract(embedded: boolean) {
  let database: Database;
  let close: () => Promise<void>;

  beforeAll(async () => {
    const { settings, drop } = await createTestStorage({ embedded });
    const storage = await openStorage(settings);
    database = storage.database;
    close = () => storage.close().then(drop);
    await database.query('create table notes (text text primary key)');
  }, 120_000);
  beforeEach(() => database.query('delete from notes'));
  afterAll(() => close());

  const addNote = (to: Queryable, text: string) => to.query('insert into notes values ($1)', [text]);
  const notes = () => database.query('select text from notes');

  test('values and columns are converted as the interface says', async () => {
    const at = new Date('2026-03-01T12:00:00.123Z');
    const list = ['a"b', 'c\\', 'NULL', null];
    const rows = await database.query(
      'select $1::bigint as big, $2::json as json, $3::timestamptz as at, $4::text[] as list, $5::int as none',
      [2n ** 40n, { a: [1] }, at, list, null],
    );
    expect(rows).toEqual([{ big: 2 ** 40, json: { a: [1] }, at, list, none: null }]);
  });

  test('several statements give the rows of the last', async () => {
    expect(await database.query('select 1 as a; select 2 as b')).toEqual([{ b: 2 }]);
    expect(await database.query('select 1 as a; delete from notes')).toEqual([]);
  });

  test('an error in a statement keeps its code, and an error about the server means unavailable', async () => {
    await addNote(database, 'one');
    await expect(addNote(database, 'one')).rejects.toMatchObject({ code: '23505' });
    for (const condition of [
      'disk_full',
      'lock_not_available',
      'query_canceled',
      'read_only_sql_transaction',
    ]) {
      await expect(database.query(`do $$ begin raise ${condition}; end $$`)).rejects.toThrow(
        DatabaseUnavailableError,
      );
    }
    expect(await notes()).toEqual([{ text: 'one' }]);
  });

  test('a transaction commits when its work resolves and rolls back when it throws', async () => {
    expect(await database.transaction((transaction) => addNote(transaction, 'kept').then(() => 7))).toBe(7);
    const failing = database.transaction(async (transaction) => {
      await addNote(transaction, 'undone');
      throw new Error('no');
    });
    await expect(failing).rejects.toThrow('no');
    expect(await notes()).toEqual([{ text: 'kept' }]);
  });

  test('statements that do not wait for each other run in order, and fail as one', async () => {
    const appendTo = (transaction: Queryable, text: string) =>
      transaction.query('update notes set text = text || $1', [text]);
    await database.transaction((transaction) =>
      Promise.all([addNote(transaction, 'a'), appendTo(transaction, 'b'), appendTo(transaction, 'c')]),
    );
    const failing = database.transaction((transaction) =>
      Promise.all([addNote(transaction, 'd'), addNote(transaction, 'abc'), addNote(transaction, 'e')]),
    );
    await expect(failing).rejects.toMatchObject({ code: '23505' });
    expect(await notes()).toEqual([{ text: 'abc' }]);
  });

  test('a transaction whose work swallowed an error is not reported as committed', async () => {
    const swallowing = database.transaction(async (transaction) => {
      await addNote(transaction, 'twice');
      await addNote(transaction, 'twice').catch(() => {});
    });
    await expect(swallowing).rejects.toThrow('rolled back');
  });

  test('a transaction cannot be used after its end', async () => {
    const leaked = await database.transaction(async (transaction) => transaction);
    await expect(addNote(leaked, 'late')).rejects.toThrow('has ended');
  });

  test('a call made during a transaction is no part of it', async () => {
    let outside: Promise<unknown> | undefined;
    const failing = database.transaction(async (transaction) => {
      outside = addNote(database, 'outside');
      await addNote(transaction, 'inside');
      throw new Error('no');
    });
    await expect(failing).rejects.toThrow('no');
    await outside;
    expect(await notes()).toEqual([{ text: 'outside' }]);
  });

  test('migrations run once and all or none, and a newer schema is refused', async () => {
    const done = (await database.query('select from shiplock.migrations')).map(() => 'never run');
    const next = `insert into notes values ('migrated')`;
    await expect(migrate(database, [...done, next, 'select 1 / 0'])).rejects.toMatchObject({ code: '22012' });
    expect(await notes()).toEqual([]);

    await migrate(database, [...done, next]);
    await migrate(database, [...done, next]);
    expect(await notes()).toEqual([{ text: 'migrated' }]);
    await expect(migrate(database)).rejects.toThrow(/has schema version \d+.*Upgrade Shiplock/);
  });
}

describeWithPostgres('a PostgreSQL server', () => databaseContract(false));

describe('the embedded database', () => databaseContract(true));
