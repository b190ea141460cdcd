import type { Database } from './database.js';
import { migrate } from './migrate.js';
import { PostgresDatabase } from './postgres-database.js';

export type DatabaseLocation = { readonly url: string } | { readonly dataDir: string };

/** Connects to PostgreSQL, or opens the embedded database, and brings its schema up to date. */
export async function openDatabase(location: DatabaseLocation): Promise<Database> {
  const database = await connect(location);
  try {
    await requireUtf8(database);
    await migrate(database);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

async function connect(location: DatabaseLocation): Promise<Database> {
  if ('url' in location) return new PostgresDatabase(location.url);
  const { EmbeddedDatabase } = await import('./embedded/embedded-database.js');
  return EmbeddedDatabase.open(location.dataDir);
}

async function requireUtf8(database: Database): Promise<void> {
  const [row] = await database.query<{ server_encoding: string }>('show server_encoding');
  if (row?.server_encoding !== 'UTF8') {
    throw new Error(
      `${database.description} has the encoding ${row?.server_encoding}, which cannot hold all text. ` +
        `Use a database created with ENCODING 'UTF8'.`,
    );
  }
}
