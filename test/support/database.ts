import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import pg from 'pg';
import type { StorageSettings } from '../../src/store/open-storage.js';
import { copyEmptyCluster } from './empty-cluster.js';
import { withNewNamespace } from './eventstoredb/server.js';
import { findPostgresPrograms } from './postgres-server.js';

/** The server that the global set-up chose, if it found one. */
const serverUrl = process.env.SHIPLOCK_TEST_DATABASE_URL;

export interface TestStorage {
  readonly settings: StorageSettings;
  drop(): Promise<void>;
}

/**
 * An empty database and data directory: on PostgreSQL, unless there is none or `embedded` is set.
 * Events then go to a new namespace on `eventStoreServer`, if there is one. Pass '' to keep them in PostgreSQL.
 * An `embedded` directory comes with an empty cluster, unless `firstStart` leaves that to the code under test.
 */
export async function createTestStorage({
  embedded = false,
  firstStart = false,
  eventStoreServer = process.env.SHIPLOCK_TEST_EVENTSTORE_URL,
} = {}): Promise<TestStorage> {
  const dataDir = await mkdtemp(join(tmpdir(), 'shiplock-test-'));
  const removeDataDir = () => rm(dataDir, { recursive: true, force: true });
  if (embedded && !firstStart) await copyEmptyCluster(dataDir);
  if (embedded || !serverUrl) return { settings: { dataDir }, drop: removeDataDir };

  const name = `shiplock_test_${randomUUID().replaceAll('-', '')}`;
  await runSql(serverUrl, `create database ${name} template template0 encoding 'UTF8'`);
  const url = new URL(serverUrl);
  url.pathname = name;
  return {
    settings: {
      databaseUrl: url.href,
      dataDir,
      eventStoreUrl: eventStoreServer ? withNewNamespace(eventStoreServer) : undefined,
    },
    async drop() {
      await runSql(serverUrl, `drop database if exists ${name} with (force)`);
      await removeDataDir();
    },
  };
}

/** Runs SQL on a connection of its own, outside the code under test. */
export async function runSql(url: string, sql: string, values?: unknown[]): Promise<any[]> {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** `describe` for a suite that needs a PostgreSQL server: several sessions, replicas or a network. */
export function describeWithPostgres(name: string, suite: () => void): void {
  describeIf(Boolean(serverUrl), name, suite);
}

/** `describe` for a suite that needs PostgreSQL's programs, to start a `PostgresServer` or run `pg_dump`. */
export function describeWithPostgresPrograms(name: string, suite: () => void): void {
  describeIf(Boolean(serverUrl && findPostgresPrograms()), name, suite);
}

/** `describe`, or else skips the suite and has it named at the end of the run. In CI that fails the run. */
export function describeIf(available: boolean, name: string, suite: () => void): void {
  if (available) return describe(name, suite);
  const file = relative(process.cwd(), expect.getState().testPath ?? '');
  appendFileSync(process.env.SHIPLOCK_TEST_LEFT_OUT!, `  ${file}: ${name}\n`);
  describe.skip(name, suite);
}
