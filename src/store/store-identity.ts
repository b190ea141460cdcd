import type { Database } from '../database/database.js';

/** The identity of the log in the database's own table. An EventStoreDB store's identity is a UUID. */
export const OWN_LOG = 'postgres';

/** The event store that this database's views and snapshots were made from, if it has been used. */
export async function boundStore(database: Database): Promise<string | undefined> {
  const sql = `select value from shiplock.settings where name = 'event_store'`;
  return (await database.query<{ value: string }>(sql))[0]?.value;
}

/** Binds the database to a store unless it is bound already, and returns the identity that holds. */
export async function bindStore(database: Database, identity: string): Promise<string> {
  const sql = `insert into shiplock.settings values ('event_store', $1) on conflict do nothing`;
  await database.query(sql, [identity]);
  return (await boundStore(database))!;
}
