import type { Database, Queryable } from './database.js';
import { eventStore } from './migrations/001-event-store.js';
import { deliveries } from './migrations/002-deliveries.js';
import { append } from './migrations/003-append.js';
import { lostHistory } from './migrations/004-lost-history.js';
import { replicas } from './migrations/005-replicas.js';
import { workers } from './migrations/006-workers.js';
import { deployLogs } from './migrations/007-deploy-logs.js';
import { sessions } from './migrations/008-sessions.js';
import { identity } from './migrations/009-identity.js';

/** In order: the schema's version is the number of these that have run. A released one never changes. */
const MIGRATIONS: readonly string[] = [
  eventStore,
  deliveries,
  append,
  lostHistory,
  replicas,
  workers,
  deployLogs,
  sessions,
  identity,
];

/** Runs the missing migrations in one transaction. Replicas that start together take turns. */
export async function migrate(database: Database, migrations: readonly string[] = MIGRATIONS): Promise<void> {
  if ((await schemaVersion(database)) === migrations.length) return;
  await database.transaction(
    async (transaction) => {
      await transaction.query(`select pg_advisory_xact_lock(hashtextextended('shiplock.migrations', 0))`);
      let version = await schemaVersion(transaction);
      if (version > migrations.length) {
        throw new Error(
          `${database.description} has schema version ${version}, and this Shiplock knows only up to ` +
            `${migrations.length}. Upgrade Shiplock.`,
        );
      }
      if (version === 0) await createSchema(transaction);
      for (const sql of migrations.slice(version)) {
        await transaction.query(sql);
        await transaction.query('insert into shiplock.migrations (version) values ($1)', [++version]);
      }
    },
    { slow: true },
  );
}

async function schemaVersion(database: Queryable): Promise<number> {
  const tables = await database.query(
    `select from pg_tables where schemaname = 'shiplock' and tablename = 'migrations'`,
  );
  if (tables.length === 0) return 0;
  const [row] = await database.query<{ version: number | null }>(
    'select max(version) as version from shiplock.migrations',
  );
  return row?.version ?? 0;
}

async function createSchema(transaction: Queryable): Promise<void> {
  // `if not exists` would demand the right to create schemas even where an administrator has made this one.
  const schemas = await transaction.query(`select from pg_namespace where nspname = 'shiplock'`);
  if (schemas.length === 0) await transaction.query('create schema shiplock');
  await transaction.query(`
    create table shiplock.migrations (
      version int primary key,
      applied_at timestamptz not null default now()
    )`);
}
