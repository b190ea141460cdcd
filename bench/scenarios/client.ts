import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { newPostgres, startShiplock } from '../contenders/shiplock.js';
import { millisecondsOf } from '../load.js';
import { median, printResults } from '../report.js';
import type { Stage } from '../stage.js';

const RUNS = 30;

/** What a CI job pays: installing the server's client package, and one deploy that does nothing. */
export async function client(stage: Stage): Promise<void> {
  const { url, variables } = await startShiplock(stage, await newPostgres(stage));
  const folder = stage.newFolder();
  const run = (program: string, ...args: string[]): Promise<{ stdout: string }> =>
    promisify(execFile)(program, args, { cwd: folder, env: { ...process.env, ...variables } });

  const install = ['install', '--prefix', folder, '--cache', stage.newFolder(), '--no-audit'];
  const installMs = await millisecondsOf(() => run('npm', ...install, `${url}/client.tgz`));
  const installed = join(folder, 'node_modules', 'shiplock');
  const bytes = parseInt((await run('du', '--summarize', '--bytes', installed)).stdout);

  const deploy = [join(installed, 'cli', 'main.js'), 'run', 'shop', '--', 'true'];
  const ratios: number[] = [];
  for (let turn = 0; turn < RUNS; turn++) {
    const bareMs = await millisecondsOf(() => run(process.execPath, '-e', ''));
    ratios.push((await millisecondsOf(() => run(process.execPath, ...deploy))) / bareMs);
  }
  printResults('The client package', [
    ['Installed', bytes / 1e6, ' MB', { under: 3 }],
    ['Installing it', installMs / 1000, ' s', { under: 2 }],
    ['`shiplock run -- true`, against bare Node', median(ratios), '×', { under: 2 }],
  ]);
}
