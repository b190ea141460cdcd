import { setTimeout as sleep } from 'node:timers/promises';
import type { Deployment, Page } from '../../src/contract/index.js';
import { until } from '../../test/support/until.js';
import { Connection } from '../connection.js';
import {
  type Claim,
  cycle,
  heartbeat,
  MODE,
  newStorage,
  publish,
  type Shiplock,
  startShiplock,
} from '../contenders/shiplock.js';
import { millisecondsOf, repeat } from '../load.js';
import { percentile, printResults } from '../report.js';
import type { Stage } from '../stage.js';

const PROJECTS = 50_000;
const RUNNING = 10_000;
const HEARTBEAT_MS = 30_000;
/** Short, so that the silence at the end does not take five minutes. */
const LEASE_SECONDS = 60;

async function allDeployments(shiplock: Shiplock, status: string, limit = 1000): Promise<Deployment[]> {
  const connection = new Connection(shiplock.url, shiplock.token);
  const all: Deployment[] = [];
  for (let cursor: string | null = ''; cursor !== null;) {
    const page = JSON.parse(
      await connection.get(`/v1/deployments?status=${status}&limit=${limit}${cursor && `&cursor=${cursor}`}`),
    ) as Page<Deployment>;
    all.push(...page.items);
    cursor = limit > 1 ? page.next : null;
  }
  connection.close();
  return all;
}

export async function fleet(stage: Stage): Promise<void> {
  const shiplock = await startShiplock(stage, await newStorage(stage));
  const idleFrom = shiplock.program.cpuSeconds();
  await sleep(20_000);
  const idleShare = (shiplock.program.cpuSeconds() - idleFrom) / 20;

  await repeat(shiplock, PROJECTS, (connection, _, turn) => cycle(connection, `app-${turn}`));
  const claims: Claim[] = [];
  await repeat(shiplock, RUNNING, async (connection, _, turn) => {
    claims[turn] = await publish(connection, `app-${turn * 5}`, { body: { leaseSeconds: LEASE_SECONDS } });
  });
  await shiplock.settle();

  // Each heartbeat is timed from when it was due, so a stall counts against every heartbeat that it delays.
  const latencies: number[] = [];
  const lags: number[] = [];
  const startedAt = performance.now();
  await repeat(shiplock, 2 * RUNNING, async (connection, _, turn) => {
    const dueAt = startedAt + (turn * HEARTBEAT_MS) / RUNNING;
    await sleep(Math.max(dueAt - performance.now(), 0));
    await heartbeat(connection, claims[turn % RUNNING]!);
    latencies.push(performance.now() - dueAt);
    if (turn % 200 === 0) lags.push(await millisecondsOf(() => connection.get('/readyz')));
  });
  const falselyAbandoned = (await allDeployments(shiplock, 'abandoned')).length;

  await repeat(shiplock, RUNNING, (connection, _, turn) => heartbeat(connection, claims[turn]!));
  await until(async () => (await allDeployments(shiplock, 'running', 1)).length === 0, {
    timeoutMs: 180_000,
    intervalMs: 1000,
  });
  const delays = (await allDeployments(shiplock, 'abandoned')).map(
    ({ endedAt, lastHeartbeatAt }) =>
      (Date.parse(endedAt!) - Date.parse(lastHeartbeatAt!)) / 1000 - LEASE_SECONDS,
  );

  printResults(`50,000 projects, 10,000 of them running (${MODE})`, [
    ['Heartbeat, p99', percentile(latencies, 0.99), ' ms', { under: 25 }],
    ['Views behind, worst', Math.max(...lags), ' ms', { under: 1000 }],
    ['False abandonments', falselyAbandoned, '', { under: 1 }],
    [
      `All fall silent: the latest of ${delays.length} abandonments, after its deadline`,
      Math.max(...delays),
      ' s',
      { under: 5 },
    ],
    ['Peak memory of the server', shiplock.program.peakMegabytes(), ' MB', { under: 400 }],
    ['Idle server, share of a core', idleShare * 100, '%', { under: 2 }],
  ]);
}
