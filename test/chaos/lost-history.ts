import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { StorageSettings } from '../../src/store/open-storage.js';
import { sleep } from '../simulation/world.js';
import { bodyOf } from '../support/api.js';
import { runSql } from '../support/database.js';
import { findPostgresPrograms } from '../support/postgres-server.js';
import { runShiplock, serverVariables } from '../support/process.js';
import { ReplicatedPostgres } from '../support/replicated-postgres.js';
import { until } from '../support/until.js';
import { startPgBouncer } from './pgbouncer.js';
import type { Trial } from './trial.js';

async function startSite(trial: Trial, replicas: number, storage: StorageSettings) {
  // The clients' longest lease, and so the whole pause.
  trial.fleet.variables.SHIPLOCK_LEASE_SECONDS = '5';
  await trial.fleet.add(replicas, storage);
  trial.clients.start();
}

/** Resolves once the clients have been granted `count` more claims. */
export async function moreClaims({ clients: { calls } }: Trial, count: number) {
  const first = calls.length;
  const granted = () => calls.slice(first).filter(({ reply }) => reply?.status === 201).length;
  await until(() => granted() >= count, { timeoutMs: 90_000, intervalMs: 50 });
}

export async function countEvents({ fleet }: Trial, type: string): Promise<number> {
  const list = async () => bodyOf(await fleet.members[0]!.api.get(`/v1/audit?type=${type}&limit=1000`));
  return (await until(list)).items.length;
}

export const countRecoveries = (trial: Trial) => countEvents(trial, 'RecoveryStarted');

export const killAll = ({ fleet }: Trial) =>
  Promise.all(fleet.members.map((member) => member.stop('SIGKILL')));
export const startAll = ({ fleet }: Trial) => Promise.all(fleet.members.map((member) => member.start()));

async function replicatedSite(trial: Trial, pooled: boolean) {
  const postgres = await ReplicatedPostgres.start();
  trial.atTheEnd(() => postgres.destroy());
  const databaseUrl = pooled ? await startPgBouncer(trial, postgres.url) : postgres.url;
  const storage = { databaseUrl, dataDir: trial.directory() };
  await startSite(trial, 3, storage);
  return { postgres, storage };
}

/** The standby is cut off while commits wait for it, and their waits are cut short. No loss is allowed for. */
export async function synchronousFailovers(trial: Trial, rounds: number) {
  const { postgres, storage } = await replicatedSite(trial, false);
  const interrupt = (how: string) =>
    runSql(postgres.primary.url, `select ${how}(pid) from pg_stat_activity where wait_event = 'SyncRep'`);
  const interruptions = [
    () => interrupt('pg_terminate_backend'),
    () => interrupt('pg_cancel_backend'),
    () => postgres.primary.restart(),
  ];
  for (let round = 0; round < rounds; round++) {
    await postgres.addStandby('synchronous');
    const sql = `select from shiplock.witnesses having count(*) filter (where seen_at > now() - interval '6 s') = 3`;
    await until(async () => (await runSql(postgres.url, sql))[0]);
    await moreClaims(trial, 15);
    postgres.link.cut();
    for (let times = 0; times < 4; times++) {
      await sleep(trial.random.between(100, 400));
      await interruptions[round % interruptions.length]!();
    }
    await postgres.failOver();
    await moreClaims(trial, 5);
  }
  assert.equal(await countRecoveries(trial), 0, 'A failover that lost nothing caused a recovery.');
  return `${rounds} failovers and no recovery; ${await trial.judge(storage)}`;
}

/** Claims are granted while the standby is cut off. In every third round, the replicas die with the primary. */
export async function asynchronousFailovers(trial: Trial, rounds: number, { pooled = false } = {}) {
  const { postgres, storage } = await replicatedSite(trial, pooled);
  for (let round = 0; round < rounds; round++) {
    await postgres.addStandby('asynchronous');
    await moreClaims(trial, 10);
    const from = performance.now();
    await postgres.untilStandbyIsLevel();
    postgres.link.cut();
    await moreClaims(trial, trial.random.whole(1, 15));
    if (round % 3 === 2) await killAll(trial);
    await postgres.failOver();
    trial.clients.losses.push({ from, until: performance.now() });
    if (round % 3 === 2) await startAll(trial);
    await until(async () => (await countRecoveries(trial)) > round);
    await moreClaims(trial, 5);
  }
  return `${rounds} failovers and ${await countRecoveries(trial)} recoveries; ${await trial.judge(storage)}`;
}

interface Copying {
  readonly storage: StorageSettings;
  backUp(file: string): Promise<unknown>;
  restore(file: string): Promise<unknown>;
}

/** Each backup is restored twice, after more deploys each time. */
async function restores(trial: Trial, backups: number, { storage, backUp, restore }: Copying) {
  await startSite(trial, storage.databaseUrl ? 2 : 1, storage);
  for (let round = 0; round < backups; round++) {
    await moreClaims(trial, 10);
    const file = join(trial.directory(), 'backup');
    const from = performance.now();
    await backUp(file);
    for (let times = 0; times < 2; times++) {
      await moreClaims(trial, trial.random.whole(5, 15));
      await killAll(trial);
      trial.clients.losses.push({ from, until: performance.now() });
      await restore(file);
      await startAll(trial);
    }
  }
  await moreClaims(trial, 10);
  // The second restore of a backup forgets the recovery of the first.
  assert.equal(await countRecoveries(trial), backups);
  return `${2 * backups} restores; ${await trial.judge(storage)}`;
}

export async function shiplock(storage: StorageSettings, ...args: string[]) {
  const { code, stderr } = await runShiplock(args, serverVariables(storage));
  assert.equal(code, 0, stderr);
}

export async function replaceableDatabase(trial: Trial) {
  const postgres = await trial.postgres();
  const { url, storage } = postgres;
  const empty = async () => {
    await runSql(url, 'drop database if exists site with (force)');
    await runSql(url, 'create database site');
  };
  await empty();
  return { postgres, empty, storage: { ...storage, databaseUrl: new URL('/site', url).href } };
}

export async function backupRestores(trial: Trial, backups: number) {
  const { empty, storage } = await replaceableDatabase(trial);
  return restores(trial, backups, {
    storage,
    backUp: (file) => shiplock(storage, 'backup', file),
    restore: (file) => empty().then(() => shiplock(storage, 'restore', file)),
  });
}

export function embeddedRestores(trial: Trial, backups: number) {
  const storage = { dataDir: trial.directory() };
  return restores(trial, backups, {
    storage,
    async backUp(file) {
      await killAll(trial);
      await shiplock(storage, 'backup', file);
      await startAll(trial);
    },
    restore(file) {
      rmSync(join(storage.dataDir, 'database'), { recursive: true });
      return shiplock(storage, 'restore', file);
    },
  });
}

export async function dumpRestores(trial: Trial, backups: number) {
  const { empty, storage } = await replaceableDatabase(trial);
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(findPostgresPrograms()!, program), [...args, `--dbname=${storage.databaseUrl}`]);
  return restores(trial, backups, {
    storage,
    backUp: (file) => run('pg_dump', '--format=custom', `--file=${file}`),
    restore: (file) => empty().then(() => run('pg_restore', '--exit-on-error', file)),
  });
}
