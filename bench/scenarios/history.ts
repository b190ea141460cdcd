import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Shiplock as Client } from '../../src/client/index.js';
import { CLI, type Variables } from '../../test/support/process.js';
import { until } from '../../test/support/until.js';
import { Connection } from '../connection.js';
import { cycle, publish, complete, MODE, newStorage, startShiplock } from '../contenders/shiplock.js';
import { timeCommands } from '../interfaces/commands.js';
import { launchBrowser, timePages } from '../interfaces/pages.js';
import { timeRoutes, type Timings } from '../interfaces/routes.js';
import { millisecondsOf, sample } from '../load.js';
import { figure, median, printResults, printTable, type Result } from '../report.js';
import type { Stage } from '../stage.js';
import { LARGE_STORE, stock, type Stocked } from '../stores.js';
import { timeStats } from './stats.js';

/** Times the same calls on both stores in turn, prints the medians, and gives their ratios. */
async function compare(
  title: string,
  rounds: number,
  stores: Stocked[],
  time: (store: Stocked) => Promise<Timings>,
): Promise<Timings> {
  const samples: Timings[][] = stores.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, store] of stores.entries()) samples[index]!.push(await time(store));
  }
  const medians = Object.keys(samples[0]![0]!).map((name) => ({
    name,
    both: samples.map((timings) => median(timings.map((each) => each[name]!))) as [number, number],
  }));
  printTable(
    `${title}: median of ${rounds}, in ms`,
    ['', 'Small store', 'Large store'],
    medians.map(({ name, both }) => [name, ...both.map(figure)]),
  );
  return Object.fromEntries(medians.map(({ name, both: [small, large] }) => [name, large / small]));
}

/** Starts a replica, which knows nothing of `shop`, and times that and its first decision there. */
async function coldStart(stage: Stage, store: Stocked): Promise<Timings> {
  const startedAt = performance.now();
  const replica = await startShiplock(stage, store.variables);
  const startUp = performance.now() - startedAt;
  const connection = new Connection(replica.url, replica.token);
  const decisionAt = performance.now();
  const claim = await publish(connection, 'shop');
  const firstDecision = performance.now() - decisionAt;
  await complete(connection, claim);
  connection.close();
  await replica.program.stop();
  return { 'Start-up': startUp, 'First decision': firstDecision };
}

async function wideAgainstNarrow({ url, token }: Stocked): Promise<number> {
  const connection = new Connection(url, token);
  const ratios: number[] = [];
  const time = async (project: string, environments: number): Promise<number> =>
    median(
      await sample(100, (turn) =>
        cycle(connection, project, { environment: `pr-${(turn * 47) % environments}` }),
      ),
    );
  for (let round = 0; round < 5; round++)
    ratios.push((await time('previews', 5000)) / (await time('narrow', 2)));
  connection.close();
  return median(ratios);
}

async function runCommand(
  stage: Stage,
  args: string[],
  variables: Variables = {},
): Promise<{ seconds: number; megabytes: number }> {
  const program = stage.spawn(process.execPath, [CLI, ...args], { ...variables, SHIPLOCK_URL: undefined });
  let megabytes = 0;
  const watch = setInterval(() => (megabytes = program.peakMegabytes() || megabytes), 100);
  const seconds = (await millisecondsOf(() => once(program.child, 'exit'))) / 1000;
  clearInterval(watch);
  if (program.child.exitCode !== 0) throw new Error(`shiplock ${args.join(' ')} failed.`);
  return { seconds, megabytes };
}

async function replaySeconds(stage: Stage, rows: number): Promise<number> {
  const time = (seconds: number): string => new Date(Date.UTC(2026, 10) + seconds * 1000).toISOString();
  const lines = Array.from({ length: rows }, (_, row) =>
    [
      time(row * 7),
      `app-${((row * row) % 1009) % 300}`,
      `v${row}`,
      time(row * 7 + 20 + ((row * 31) % 600)),
      row % 13 ? 'succeeded' : 'failed',
    ].join(),
  );
  const file = join(stage.newFolder(), 'deploys.csv');
  writeFileSync(file, `at,project,version,endedAt,outcome\n${lines.join('\n')}\n`);
  return (await runCommand(stage, ['replay', file])).seconds;
}

async function maintenance(stage: Stage, { events, variables }: Stocked): Promise<Result[]> {
  const rebuild = await runCommand(stage, ['rebuild'], variables);
  const verify = await runCommand(stage, ['verify'], variables);
  const digest = await runCommand(stage, ['digest'], variables);
  const file = join(stage.newFolder(), 'backup.jsonl');
  const backup = await runCommand(stage, ['backup', file], variables);
  const restore = await runCommand(stage, ['restore', file], { ...variables, ...(await newStorage(stage)) });
  const of = `of ${figure(events)} events`;
  return [
    [`Rebuild ${of}`, events / rebuild.seconds, ' events/s', { over: 50_000 }],
    [`Rebuild ${of}, peak memory`, rebuild.megabytes, ' MB'],
    [`Verify ${of}, per million`, (verify.seconds * 1e6) / events, ' s', { under: 60 }],
    [`Verify ${of}, peak memory`, verify.megabytes, ' MB', { under: 300 }],
    [`Digest ${of}`, events / digest.seconds, ' events/s'],
    [`Digest ${of}, peak memory`, digest.megabytes, ' MB', { under: 300 }],
    [`Backup ${of}`, events / backup.seconds, ' events/s'],
    [`Backup ${of}, peak memory`, backup.megabytes, ' MB', { under: 300 }],
    [`Restore ${of}`, events / restore.seconds, ' events/s'],
    [`Restore ${of}, peak memory`, restore.megabytes, ' MB', { under: 300 }],
  ];
}

/** Until the events are removed and the views have caught up. */
async function erasureSeconds(stage: Stage, { variables }: Stocked): Promise<number> {
  const { url, token, settle } = await startShiplock(stage, variables);
  const client = new Client({ url, token });
  const erase = async (): Promise<boolean> =>
    (await client.eraseProject('shop', { reason: 'timing' })).finished;
  return (await millisecondsOf(() => until(erase, { timeoutMs: 600_000 }).then(settle))) / 1000;
}

export async function history(stage: Stage): Promise<void> {
  // The small store has just enough for every page to be full.
  const small = await stock(stage, { shopEvents: 3000, projects: 100, environments: 2 });
  const large = await stock(stage, LARGE_STORE);
  const stores = [small, large];

  const routes = await compare('Routes', 15, stores, timeRoutes);
  await compare('Commands', 5, stores, timeCommands);
  const browser = await launchBrowser();
  if (browser)
    await compare('Dashboard pages', 3, stores, (store) => timePages(browser, store)).finally(() =>
      browser.close(),
    );
  const statistics = await timeStats(large);
  const wideRatio = await wideAgainstNarrow(large);
  // Only one process at a time can open the embedded database.
  for (const { program } of stores) await program.stop();
  const firstDecisions: number[] = [];
  const cold = await compare('A new replica', 5, stores, async (store) => {
    const timings = await coldStart(stage, store);
    if (store === large) firstDecisions.push(timings['First decision']!);
    return timings;
  });
  const pages = ['Deployments', 'Deployments of a project', 'Audit', 'Audit of a project', 'Environments'];
  printResults(`${figure(LARGE_STORE.shopEvents)} events in one project (${MODE})`, [
    ['Cold first decision', median(firstDecisions), ' ms', { under: 50 }],
    ['Start-up, against the small store', cold['Start-up']!, '×', { under: 2 }],
    [
      'Lists and audit pages, against the small store, worst',
      Math.max(...pages.map((name) => routes[name]!)),
      '×',
      { under: 2 },
    ],
    ['Deciding with 5,000 environments, against 2', wideRatio, '×', { under: 2 }],
    ...statistics,
    ...(await maintenance(stage, large)),
    ['Erasing the largest project', await erasureSeconds(stage, large), ' s'],
    ['Replay of 10,000 rows', await replaySeconds(stage, 10_000), ' s'],
    ['Replay of 100,000 rows', await replaySeconds(stage, 100_000), ' s', { under: 5 }],
  ]);
}
