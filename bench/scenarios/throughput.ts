import { spawnSync } from 'node:child_process';
import type { Variables } from '../../test/support/process.js';
import { throughEtcd3, throughNodeHttp, throughPg, throughSdk } from '../contenders/clients.js';
import type { Contender } from '../contenders/contender.js';
import { startEtcd } from '../contenders/etcd.js';
import { startRowLock } from '../contenders/row-lock.js';
import { newEventStore, newPostgres, startShiplock } from '../contenders/shiplock.js';
import { startTemporal } from '../contenders/temporal.js';
import { race } from '../race.js';
import { printResults } from '../report.js';
import type { Stage } from '../stage.js';

/** Another built checkout, such as the last release, to compare with. */
const BASELINE = process.env.BENCH_BASELINE;
const RATIOS = "Ratios: the median of the rounds', with their range";

function isInstalled(program: string): boolean {
  const isThere = !spawnSync(program, ['--version']).error;
  if (!isThere) console.log(`${program} is not on the PATH, and is left out.`);
  return isThere;
}

/** Each system through its own Node client, which is what users get. */
export async function throughput(stage: Stage): Promise<void> {
  const rowLock = await startRowLock(stage);
  const contenders = [
    await throughSdk('SDK', await startShiplock(stage, await newPostgres(stage))),
    throughNodeHttp('Row lock over HTTP', rowLock),
    await throughPg('Row lock on pg, no server', rowLock, stage),
  ];
  if (isInstalled('etcd')) contenders.push(throughEtcd3('etcd', await startEtcd(stage), stage));
  if (BASELINE) {
    const baseline = await startShiplock(stage, await newPostgres(stage), 'Baseline', BASELINE);
    contenders.push(await throughSdk("Baseline's SDK", baseline));
  }
  const ratio = await race('Through Node clients', contenders);
  printResults(RATIOS, [
    ...(['cycles', 'storm'] as const).flatMap((workload) => [
      ...ratio(workload, 'SDK', 'Row lock over HTTP', 2),
      ...ratio(workload, 'SDK', 'etcd', 2),
      ...ratio(workload, 'SDK', "Baseline's SDK"),
    ]),
    ...ratio('alone', 'SDK', 'Row lock over HTTP', 0.7),
    ...ratio('alone', 'SDK', "Baseline's SDK"),
  ]);
}

/** One request for each command on raw sockets, which shows the servers with next to no client. */
export async function http(stage: Stage): Promise<void> {
  const contenders: Contender[] = [
    await startShiplock(stage, await newPostgres(stage)),
    await startRowLock(stage),
  ];
  if (BASELINE) contenders.push(await startShiplock(stage, await newPostgres(stage), 'Baseline', BASELINE));
  const ratio = await race('Raw HTTP', contenders);
  printResults(RATIOS, [
    ...ratio('cycles', 'Shiplock', 'Row lock', 1),
    ...ratio('cycles', 'Shiplock', 'Baseline', 1),
    ...(['storm', 'alone'] as const).flatMap((workload) => [
      ...ratio(workload, 'Shiplock', 'Row lock'),
      ...ratio(workload, 'Shiplock', 'Baseline'),
    ]),
  ]);
}

/** Raw HTTP against the other peers, and against what HTTP alone costs. */
export async function peers(stage: Stage): Promise<void> {
  const contenders = [
    await startShiplock(stage, await newPostgres(stage)),
    await startRowLock(stage, 'Row lock that looks first'),
    await startRowLock(stage, 'Nest, no storage'),
  ];
  if (isInstalled('etcd')) contenders.push(await startEtcd(stage));
  if (isInstalled('temporal')) contenders.push(await startTemporal(stage));
  await race('Raw HTTP, other peers', contenders);
}

/** A commit takes a millisecond, as on most real disks. */
export async function slowCommits(stage: Stage): Promise<void> {
  stage.databaseSettings = { commit_delay: 1000, commit_siblings: 0 };
  const shared = await newPostgres(stage);
  const replicas = [];
  for (let count = 0; count < 3; count++) replicas.push(await startShiplock(stage, shared));
  const contenders = [
    await throughSdk('SDK', await startShiplock(stage, await newPostgres(stage))),
    await throughSdk('SDK, three replicas', ...replicas),
    throughNodeHttp('Row lock over HTTP', await startRowLock(stage)),
  ];
  const ratio = await race('With commits of 1 ms', contenders, ['cycles', 'storm']);
  printResults(RATIOS, [
    ...ratio('cycles', 'SDK', 'Row lock over HTTP', 2),
    ...ratio('storm', 'SDK', 'Row lock over HTTP', 10),
    ...ratio('cycles', 'SDK, three replicas', 'SDK', 1),
  ]);
}

export async function modes(stage: Stage): Promise<void> {
  const viaSdk = async (name: string, storage: Variables, checkout?: string): Promise<Contender> =>
    throughSdk(name, await startShiplock(stage, storage, name, checkout));
  const contenders = [await viaSdk('PostgreSQL', await newPostgres(stage)), await viaSdk('Embedded', {})];
  if (process.env.BENCH_EVENTSTORE_URL) {
    contenders.push(await viaSdk('EventStoreDB', await newEventStore(stage)));
    if (BASELINE)
      contenders.push(await viaSdk('Baseline on EventStoreDB', await newEventStore(stage), BASELINE));
  } else {
    console.log('BENCH_EVENTSTORE_URL is not set, so EventStoreDB is left out.');
  }
  const ratio = await race('Modes, through the SDK', contenders);
  printResults(RATIOS, ratio('cycles', 'EventStoreDB', 'Baseline on EventStoreDB', 3));
}
