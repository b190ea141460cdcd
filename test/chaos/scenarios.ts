import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { fetchTransport, Shiplock } from '../../src/client/index.js';
import { sleep } from '../simulation/world.js';
import { ADMIN_TOKEN } from '../support/api.js';
import { findPostgresPrograms } from '../support/postgres-server.js';
import { injectFaults } from './faults.js';
import { fullDisk } from './full-disk.js';
import { limits } from './limits.js';
import {
  asynchronousFailovers,
  backupRestores,
  dumpRestores,
  embeddedRestores,
  synchronousFailovers,
} from './lost-history.js';
import { neighbour } from './neighbour.js';
import { PGBOUNCER, startPgBouncer } from './pgbouncer.js';
import { policies } from './policies.js';
import { LIBFAKETIME, steppedClock } from './stepped-clock.js';
import type { Trial } from './trial.js';

export interface Scenario {
  /** What this machine lacks to run it. */
  readonly lacks?: string | false;
  /** Throws if anything went wrong, and otherwise says what was done. */
  run(trial: Trial): Promise<string>;
}

const mayNotMount =
  (process.platform !== 'linux' || process.getuid?.() !== 0) && 'root on Linux, to mount a tmpfs';

async function faults(trial: Trial, count: number, { pooled = false } = {}) {
  const postgres = await trial.postgres();
  const databaseUrl = pooled ? await startPgBouncer(trial, postgres.url) : postgres.url;
  const storage = { ...postgres.storage, databaseUrl };
  await trial.fleet.add(3, storage);
  trial.clients.start();
  const injected = await injectFaults(trial, postgres, count);
  return `${count} faults (${injected}); ${await trial.judge(storage)}`;
}

async function embeddedKills(trial: Trial, rounds: number) {
  const storage = { dataDir: trial.directory() };
  await trial.fleet.add(1, storage);
  const server = trial.fleet.members[0]!;
  trial.clients.start();
  for (let round = 0; round < rounds; round++) {
    await trial.progress(trial.random.whole(1, 12));
    await server.stop('SIGKILL');
    await server.start();
  }
  return `${rounds} kills; ${await trial.judge(storage)}`;
}

async function dumpAndRestore(trial: Trial) {
  const { fleet, clients } = trial;
  const [old, fresh] = await Promise.all([trial.postgres(), trial.postgres()]);
  fleet.variables.SHIPLOCK_LEASE_SECONDS = '5';
  await fleet.add(2, old.storage);
  clients.start();
  await trial.progress(200);
  const claim = await fleet.members[0]!.api.claim('moved', { leaseSeconds: 300 });
  await Promise.all(fleet.members.map((member) => member.stop('SIGKILL')));

  const dump = join(trial.directory(), 'dump');
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(findPostgresPrograms()!, program), args);
  await run('pg_dump', '--format=custom', `--file=${dump}`, old.url);
  await run('pg_restore', '--exit-on-error', `--dbname=${fresh.url}`, dump);
  await fleet.retire();
  await fleet.add(2, fresh.storage);

  const { api } = fleet.members[1]!;
  assert.equal((await api.publish('moved')).body.freeze.recovery, 'database_changed');
  assert.equal((await api.complete(claim)).status, 200);
  await trial.progress(200);
  return `a claim outlived the move to a new cluster and its recovery; ${await trial.judge(fresh.storage)}`;
}

/** The SDK, behind a balancer that knows nothing of which replicas are up. */
async function rollingRestart(trial: Trial) {
  const { fleet, random } = trial;
  const { storage } = await trial.postgres();
  await fleet.add(3, storage);
  trial.clients.start();
  const shiplock = new Shiplock({
    url: fleet.members[0]!.api.url,
    token: ADMIN_TOKEN,
    transport: (request) =>
      fetchTransport({
        ...request,
        url: Object.assign(new URL(request.url), { port: random.pick(fleet.members).port }),
      }),
  });
  let isRolling = true;
  const outcomes: string[] = [];
  const deployers = Array.from({ length: 12 }, async (_, n) => {
    const body = { onConflict: 'queue', leaseSeconds: 10 } as const;
    while (isRolling) {
      const deploying = shiplock.withClaim(`rolling-${n % 6}`, 'production', body, () =>
        sleep(random.between(50, 2000)),
      );
      outcomes.push(await deploying.then(({ outcome }) => outcome, String));
    }
  });
  try {
    for (const member of [...fleet.members, ...fleet.members]) {
      await trial.progress(30);
      assert.equal((await member.stop('SIGTERM'))?.code, 0);
      await member.start();
    }
  } finally {
    isRolling = false;
    await Promise.all(deployers);
  }
  assert.deepEqual([...new Set(outcomes)], ['succeeded']);
  return `6 restarts, and all ${outcomes.length} SDK deploys succeeded; ${await trial.judge(storage)}`;
}

export const SCENARIOS: Record<string, Scenario> = {
  faults: { run: (trial) => faults(trial, 210) },
  policies: { run: (trial) => policies(trial, 40) },
  'embedded-kills': { run: (trial) => embeddedKills(trial, 50) },
  'full-disk': { lacks: mayNotMount, run: (trial) => fullDisk(trial, 'postgres') },
  'embedded-full-disk': { lacks: mayNotMount, run: (trial) => fullDisk(trial, 'embedded') },
  'synchronous-failovers': { run: (trial) => synchronousFailovers(trial, 9) },
  'asynchronous-failovers': { run: (trial) => asynchronousFailovers(trial, 9) },
  'pgbouncer-failovers': {
    lacks: !PGBOUNCER && 'pgbouncer',
    run: (trial) => asynchronousFailovers(trial, 3, { pooled: true }),
  },
  restores: { run: (trial) => backupRestores(trial, 3) },
  'embedded-restores': { run: (trial) => embeddedRestores(trial, 1) },
  'dump-restores': { run: (trial) => dumpRestores(trial, 3) },
  'dump-and-restore': { run: dumpAndRestore },
  pgbouncer: { lacks: !PGBOUNCER && 'pgbouncer', run: (trial) => faults(trial, 40, { pooled: true }) },
  'stepped-clock': { lacks: !LIBFAKETIME && 'faketime', run: steppedClock },
  'rolling-restart': { run: rollingRestart },
  limits: { run: limits },
  neighbour: { run: (trial) => neighbour(trial, 'postgres') },
  'embedded-neighbour': { run: (trial) => neighbour(trial, 'embedded') },
};
