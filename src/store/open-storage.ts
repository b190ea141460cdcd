import type { Database } from '../database/database.js';
import { openDatabase } from '../database/open-database.js';
import type { OpenLog } from './open-log.js';
import { loadLog } from './postgres/load-log.js';
import { PostgresEventStore, type ReadingOptions } from './postgres/postgres-event-store.js';
import { bindStore, boundStore, OWN_LOG } from './store-identity.js';

export interface StorageSettings {
  /** Without it, the database is embedded in `dataDir`. */
  readonly databaseUrl?: string | undefined;
  readonly dataDir: string;
  /** Without it, events are kept in the database. */
  readonly eventStoreUrl?: string | undefined;
}

export interface Storage extends OpenLog {
  readonly database: Database;
  close(): Promise<void>;
}

export async function openStorage(
  { databaseUrl, dataDir, eventStoreUrl }: StorageSettings,
  options?: ReadingOptions,
): Promise<Storage> {
  const database = await openDatabase(databaseUrl ? { url: databaseUrl } : { dataDir });
  try {
    // Loaded on demand, so that the other modes do not pay for gRPC.
    const log = eventStoreUrl
      ? await (await import('./eventstoredb/open-log.js')).openLog(database, eventStoreUrl)
      : await openOwnLog(database, options);
    return { ...log, database, close: () => log.store.close().finally(() => database.close()) };
  } catch (error) {
    await database.close();
    throw error;
  }
}

async function openOwnLog(database: Database, options?: ReadingOptions): Promise<OpenLog> {
  const { description } = database;
  if (((await boundStore(database)) ?? (await bindStore(database, OWN_LOG))) !== OWN_LOG) {
    throw new Error(
      `${description} belongs to an EventStoreDB store: set SHIPLOCK_EVENTSTORE_URL to it, or use an empty database.`,
    );
  }
  return {
    store: new PostgresEventStore(database, options),
    description,
    load: (batches, finish) => loadLog(database, batches, finish),
  };
}
