import { openDatabase } from '../../src/database/open-database.js';
import type { Variables } from '../../test/support/process.js';
import { type Claim, heartbeat, newPostgres, publish, startShiplock } from '../contenders/shiplock.js';
import { repeat } from '../load.js';
import { figure, printTable } from '../report.js';
import type { Stage } from '../stage.js';

const HOLDERS = 64;
const HEARTBEATS = 30_000;

/** Only these tables grow with each heartbeat. The others, like the write-ahead log, use their space again. */
const SIZES = `
  select pg_total_relation_size('shiplock.events')::float8 as log,
    pg_total_relation_size('shiplock_views.audit_heartbeats')::float8 as audit`;

/** The bytes that a heartbeat takes in the log, in the audit view, and in both. */
async function bytesPerHeartbeat(stage: Stage, storage: Variables): Promise<number[]> {
  const shiplock = await startShiplock(stage, storage);
  const claims: Claim[] = [];
  await repeat(shiplock, HOLDERS, async (connection, _, turn) => {
    claims[turn] = await publish(connection, `app-${turn}`);
  });
  await repeat(shiplock, HEARTBEATS, (connection, client) => heartbeat(connection, claims[client]!), HOLDERS);
  await shiplock.settle();
  // Only one process at a time can open the embedded database.
  await shiplock.program.stop();

  const { SHIPLOCK_DATABASE_URL: url, SHIPLOCK_DATA_DIR: dataDir } = shiplock.variables;
  const database = await openDatabase(url ? { url } : { dataDir: dataDir! });
  const [sizes] = await database.query<{ log: number; audit: number }>(SIZES).finally(() => database.close());
  const { log, audit } = sizes!;
  return [log, audit, log + audit].map((bytes) => bytes / HEARTBEATS);
}

export async function disk(stage: Stage): Promise<void> {
  const rows: string[][] = [];
  for (const [mode, storage] of Object.entries({ Embedded: {}, PostgreSQL: await newPostgres(stage) }))
    rows.push([mode, ...(await bytesPerHeartbeat(stage, storage)).map(figure)]);
  printTable(
    `Bytes of disk for a heartbeat, with indexes: ${figure(HEARTBEATS)} from ${HOLDERS} holders`,
    ['Mode', 'Log', 'Audit view', 'Total'],
    rows,
  );
}
