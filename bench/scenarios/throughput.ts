import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Contender } from '../contenders/contender.js';
import { startEtcd } from '../contenders/etcd.js';
import { startRowLock } from '../contenders/row-lock.js';
import { cycle, newPostgres, startShiplock } from '../contenders/shiplock.js';
import { startTemporal } from '../contenders/temporal.js';
import { rate, repeat, type Work } from '../load.js';
import { figure, median, printResults, printTable, type Result } from '../report.js';
import type { Stage } from '../stage.js';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5);
const SECONDS = Number(process.env.BENCH_SECONDS ?? 3);
const PROJECTS = 1024;

/** Each client goes round its own share of the projects, so no cycle meets another. */
export function cycles(contender: Pick<Contender, 'cycle'>, clients: number): Work {
  const turns = Array<number>(clients).fill(0);
  return (connection, client) =>
    contender.cycle(connection, `app-${(client + clients * turns[client]!++) % PROJECTS}`);
}

const WORKLOADS = {
  'Cycles/s, 64 clients': { clients: 64, work: cycles },
  'Storm answers/s, 64 clients': {
    clients: 64,
    work:
      (contender: Contender): Work =>
      (connection) =>
        contender.lose(connection, 'held'),
  },
  'Cycles/s, 1 client': { clients: 1, work: cycles },
};
type Workload = keyof typeof WORKLOADS;

/** Runs the contenders in turn, round after round, and prints them. Gives each round's rates, by contender. */
async function race(
  title: string,
  contenders: Contender[],
): Promise<Record<Workload, Record<string, number[]>>> {
  const rates = {} as Record<Workload, Record<string, number[]>>;
  for (const [workload, { clients, work }] of Object.entries(WORKLOADS)) {
    const byContender = Object.fromEntries(contenders.map(({ name }): [string, number[]] => [name, []]));
    if (workload.startsWith('Storm')) {
      for (const contender of contenders)
        await repeat(contender, 1, (connection) => contender.hold(connection, 'held'), 1);
    }
    // Round 0 warms up. The order turns, so that no one always follows the same rival's clean-up.
    for (let round = 0; round <= ROUNDS; round++) {
      for (const contender of round % 2 ? contenders : contenders.toReversed()) {
        const measured = await rate(contender, clients, SECONDS, work(contender, clients), contender.settle);
        if (round > 0) byContender[contender.name]!.push(measured);
      }
    }
    rates[workload as Workload] = byContender;
  }
  const spread = (samples: number[]): string =>
    `${figure(median(samples))} (${figure(Math.min(...samples))} to ${figure(Math.max(...samples))})`;
  const rows = contenders.map(({ name }) => [
    name,
    ...Object.values(rates).map((byContender) => spread(byContender[name]!)),
  ]);
  printTable(
    `${title}: median (range) of ${ROUNDS} rounds of ${SECONDS} s`,
    ['', ...Object.keys(WORKLOADS)],
    rows,
  );
  return rates;
}

function isInstalled(program: string): boolean {
  const isThere = !spawnSync(program, ['--version']).error;
  if (!isThere) console.log(`${program} is not on the PATH, and is left out.`);
  return isThere;
}

export async function throughput(stage: Stage): Promise<void> {
  const contenders = [
    await startShiplock(stage, await newPostgres(stage)),
    await startRowLock(stage),
    await startRowLock(stage, 'Row lock that looks first'),
    await startRowLock(stage, 'Nest, no storage'),
  ];
  if (isInstalled('etcd')) contenders.push(await startEtcd(stage));
  if (isInstalled('temporal')) contenders.push(await startTemporal(stage));
  const rates = await race('Throughput', contenders);

  const ratio = (workload: Workload, rival: string, target?: number): Result[] => {
    const { Shiplock: ours, [rival]: theirs } = rates[workload];
    if (!ours || !theirs) return [];
    const value = median(ours.map((own, round) => own / theirs[round]!));
    return [[`${workload}, against ${rival}`, value, '×', target ? { over: target } : undefined]];
  };
  printResults("Ratios: the median of each round's", [
    ...ratio('Cycles/s, 64 clients', 'Row lock', 2),
    ...ratio('Cycles/s, 64 clients', 'etcd', 2.4),
    ...ratio('Cycles/s, 64 clients', 'Nest, no storage'),
    ...ratio('Storm answers/s, 64 clients', 'Row lock', 3),
    ...ratio('Storm answers/s, 64 clients', 'Row lock that looks first'),
    ...ratio('Cycles/s, 1 client', 'Row lock', 0.8),
  ]);
}

export async function modes(stage: Stage): Promise<void> {
  const keyed = await startShiplock(
    stage,
    await newPostgres(stage),
    'PostgreSQL, cycles with idempotency keys',
  );
  const contenders: Contender[] = [
    await startShiplock(stage, await newPostgres(stage), 'PostgreSQL'),
    {
      ...keyed,
      cycle: (connection, project) =>
        cycle(connection, project, { headers: `idempotency-key: ${randomUUID()}\r\n` }),
    },
    await startShiplock(stage, {}, 'Embedded'),
  ];
  if (process.env.BENCH_EVENTSTORE_URL) {
    const url = new URL(process.env.BENCH_EVENTSTORE_URL);
    url.searchParams.set('namespace', `bench${Date.now()}`);
    contenders.push(
      await startShiplock(
        stage,
        { ...(await newPostgres(stage)), SHIPLOCK_EVENTSTORE_URL: url.href },
        'EventStoreDB',
      ),
    );
  } else {
    console.log('BENCH_EVENTSTORE_URL is not set, so EventStoreDB is left out.');
  }
  await race('Modes', contenders);
}
