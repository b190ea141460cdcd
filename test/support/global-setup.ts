import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPostgresPrograms, PostgresServer } from './postgres-server.ts';

interface TestServer {
  readonly name: string;
  readonly url: string;
  stop(): Promise<unknown>;
}

const HOW_TO_GET_POSTGRES = 'Install PostgreSQL, start Docker, or set SHIPLOCK_TEST_DATABASE_URL.';

/** Finds one PostgreSQL server for the whole run, in which each test makes its own database. */
export default async function setUp(): Promise<void> {
  const server = givenServer() ?? (await containerServer()) ?? (await systemServer());
  if (!server && process.env.CI) throw new Error(`CI must test on PostgreSQL. ${HOW_TO_GET_POSTGRES}`);
  console.log(`\nTesting on ${server?.name ?? 'PGlite alone'}.`);

  const directory = mkdtempSync(join(tmpdir(), 'shiplock-run-'));
  const leftOutFile = join(directory, 'left-out');
  writeFileSync(leftOutFile, '');
  process.env.SHIPLOCK_TEST_LEFT_OUT = leftOutFile;
  process.env.SHIPLOCK_TEST_EMPTY_CLUSTER = join(directory, 'empty-cluster');
  process.env.SHIPLOCK_TEST_DATABASE_URL = server?.url ?? '';

  const tearDown = async () => {
    const leftOut = readFileSync(leftOutFile, 'utf8');
    rmSync(directory, { recursive: true });
    await server?.stop();
    if (!leftOut) return;
    console.log(`\nThese suites were left out, for lack of what they need:\n${leftOut}`);
    if (!server) console.log(HOW_TO_GET_POSTGRES);
    if (process.env.CI) throw new Error('CI must run every suite.');
  };
  Object.assign(globalThis, { tearDown });
}

function givenServer(): TestServer | undefined {
  const url = process.env.SHIPLOCK_TEST_DATABASE_URL;
  return url ? { name: 'the server in SHIPLOCK_TEST_DATABASE_URL', url, stop: async () => {} } : undefined;
}

async function containerServer(): Promise<TestServer | undefined> {
  try {
    const { getContainerRuntimeClient } = await import('testcontainers');
    await getContainerRuntimeClient();
  } catch {
    return undefined;
  }
  const { PostgreSqlContainer } = await import('@testcontainers/postgresql');
  const container = await new PostgreSqlContainer('postgres:17-alpine')
    .withCommand(['postgres', '-c', 'fsync=off', '-c', 'max_connections=300'])
    .start();
  return { name: 'PostgreSQL in Docker', url: container.getConnectionUri(), stop: () => container.stop() };
}

async function systemServer(): Promise<TestServer | undefined> {
  const programs = findPostgresPrograms();
  if (!programs) return undefined;
  // No test crashes this server. Those that look at durability start their own.
  const server = await PostgresServer.start({ fsync: false, settings: { max_connections: 300 } });
  return { name: `PostgreSQL from ${programs}`, url: server.url, stop: () => server.destroy() };
}
