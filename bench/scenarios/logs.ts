import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS, Shiplock as Client } from '../../src/client/index.js';
import { until } from '../../test/support/until.js';
import { Connection } from '../connection.js';
import {
  heartbeat,
  MODE,
  newStorage,
  publish,
  type Shiplock,
  startShiplock,
} from '../contenders/shiplock.js';
import { launchBrowser } from '../interfaces/pages.js';
import {
  buildOutput,
  BYTES_PER_SECOND,
  DEPLOYS,
  LAST_LINE,
  LOAD_SECONDS,
  startLoudDeploys,
} from '../loud-deploys.js';
import { percentile, printResults } from '../report.js';
import type { Stage } from '../stage.js';

const HEARTBEAT_GAP_MS = 40;
const FOLLOWED_LINES = 30;

const cli = ({ checkout }: Shiplock): string => `${checkout}/dist/src/cli/main.js`;
const clientOf = ({ url, token }: Shiplock): Client => new Client({ url, token: token! });

/** The longest that a line takes from `echo` under `run --log` to the output of `logs --follow`. */
async function slowestLineMs(stage: Stage, shiplock: Shiplock): Promise<number> {
  const script = `sleep 3; for n in $(seq ${FOLLOWED_LINES}); do date +%s%3N; sleep 0.13; done`;
  stage.spawn(
    process.execPath,
    [cli(shiplock), 'run', 'followed', '--log', '--', 'sh', '-c', script],
    shiplock.variables,
  );
  await until(async () => (await clientOf(shiplock).getEnvironment('followed', 'production')).current);
  const follower = spawn(process.execPath, [cli(shiplock), 'logs', 'followed', '--follow'], {
    env: { ...process.env, ...shiplock.variables },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const delays: number[] = [];
  for await (const line of createInterface(follower.stdout)) delays.push(Date.now() - Number(line));
  if (delays.length !== FOLLOWED_LINES) throw new Error(`The follower got ${delays.length} lines.`);
  return Math.max(...delays);
}

/** Each heartbeat is timed from when it was due. */
async function underLoad(
  shiplock: Shiplock,
): Promise<{ heartbeatMs: number; storedShare: number; coreShare: number; endsKept: number }> {
  const client = clientOf(shiplock);
  const connection = new Connection(shiplock.url, shiplock.token);
  const timed = await publish(connection, 'timed');
  const deploys = await startLoudDeploys(shiplock.url, shiplock.token!);

  await sleep(1000);
  const latencies: number[] = [];
  const cpuBefore = shiplock.program.cpuSeconds();
  const startedAt = performance.now();
  for (let due = 0; due < 1000 * (LOAD_SECONDS - 1); due += HEARTBEAT_GAP_MS) {
    await sleep(Math.max(startedAt + due - performance.now(), 0));
    await heartbeat(connection, timed);
    latencies.push(performance.now() - startedAt - due);
  }
  const coreShare = (shiplock.program.cpuSeconds() - cpuBefore) / (LOAD_SECONDS - 1);
  connection.close();

  let storedBytes = 0;
  let endsKept = 0;
  for (const deployment of await deploys.ended) {
    let log = '';
    for await (const { text } of client.followLog(deployment)) log += text;
    storedBytes += log.length;
    if (log.endsWith(LAST_LINE)) endsKept++;
  }
  return {
    coreShare,
    endsKept,
    heartbeatMs: percentile(latencies, 0.99),
    storedShare: storedBytes / (DEPLOYS * BYTES_PER_SECOND * LOAD_SECONDS),
  };
}

async function floodMegabytes(stage: Stage, shiplock: Shiplock): Promise<number> {
  const command = [
    'sh',
    '-c',
    'yes "a line of a build, which is about as long as most are" | head -c 1000000000',
  ];
  const run = [process.execPath, cli(shiplock), 'run', 'flood', '--log', '--', ...command];
  const program = stage.spawn('sh', ['-c', 'exec "$@" > /dev/null', 'sh', ...run], shiplock.variables);
  let peak = 0;
  // The figure is gone once the process has ended.
  const sampling = setInterval(() => (peak = program.peakMegabytes() || peak), 20);
  const [code] = (await once(program.child, 'exit')) as [number];
  clearInterval(sampling);
  if (code !== 0) throw new Error(`The run exited with code ${code}.`);
  return peak;
}

/** From navigating, with an empty cache, until the log's last line shows, and until all of it can be searched. */
async function openingMs(shiplock: Shiplock): Promise<{ end: number; whole: number }> {
  const browser = await launchBrowser();
  if (!browser) return { end: NaN, whole: NaN };
  const { url, token } = shiplock;
  const { deployment } = await clientOf(shiplock).withClaim('long', 'production', {}, (claim) =>
    claim.log(buildOutput(LIMITS.logBytes)),
  );
  try {
    const localStorage = [{ name: 'shiplock.token', value: token! }];
    const page = await browser.newPage({
      storageState: { cookies: [], origins: [{ origin: url, localStorage }] },
    });
    await page.goto(`${url}/projects/long?deployment=${deployment.id}`, { waitUntil: 'commit' });
    // Playwright's own waits look only every few hundred milliseconds.
    const shownAt = (selector: string): Promise<number> =>
      page.evaluate(`new Promise(function look(resolve) {
        if (document.querySelector('${selector}')?.textContent.includes('the last line')) resolve(performance.now());
        else requestAnimationFrame(() => look(resolve));
      })`);
    return {
      end: await shownAt('.deployment-log'),
      whole: await shownAt('.deployment-log[aria-busy=false]'),
    };
  } finally {
    await browser.close();
  }
}

export async function logs(stage: Stage): Promise<void> {
  const shiplock = await startShiplock(stage, await newStorage(stage));
  const lineMs = await slowestLineMs(stage, shiplock);
  const { heartbeatMs, storedShare, coreShare, endsKept } = await underLoad(shiplock);
  const opening = await openingMs(shiplock);
  printResults(`Deploy logs (${MODE})`, [
    [`A line reaches a follower, slowest of ${FOLLOWED_LINES}`, lineMs, ' ms', { under: 1000 }],
    [
      `Heartbeat, p99, while ${DEPLOYS} deploys each write 100 kB a second`,
      heartbeatMs,
      ' ms',
      { under: 50 },
    ],
    ['The server meanwhile, share of a core', 100 * coreShare, '%'],
    ['Share of that output that was stored', 100 * storedShare, '%', { over: 100 }],
    ['Logs whose last line was stored', endsKept, '', { over: DEPLOYS }],
    [
      'Peak memory of `run --log`, for 1 GB of output',
      await floodMegabytes(stage, shiplock),
      ' MB',
      { under: 150 },
    ],
    ['A 10 MB log opens in the dashboard', opening.end, ' ms', { under: 1000 }],
    ['All of it can be searched', opening.whole, ' ms'],
  ]);
}
