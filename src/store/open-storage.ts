import type { Database } from '../database/database.js';
import { openDatabase } from '../database/open-database.js';
import type { EventStore } from './event-store.js';
import { PostgresEventStore } from './postgres/postgres-event-store.js';

export interface StorageSettings {
  /** Without it, the database is embedded in `dataDir`. */
  readonly databaseUrl?: string | undefined;
  readonly dataDir: string;
  readonly eventStoreUrl?: string | undefined;
}

export interface Storage {
  readonly database: Database;
  readonly store: EventStore;
  /** Where the data lives, for logs. It never holds a password. */
  readonly description: string;
  close(): Promise<void>;
}

export async function openStorage({ databaseUrl, dataDir }: StorageSettings): Promise<Storage> {
  const database = await openDatabase(databaseUrl ? { url: databaseUrl } : { dataDir });
  const store = new PostgresEventStore(database);
  return {
    database,
    store,
    description: database.description,
    close: () => store.close().finally(() => database.close()),
  };
}
