import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listProcesses, withDescendants } from '../../src/cli/supervise/processes.js';
import { describeIf } from '../support/database.js';
import { until } from '../support/until.js';
import { isAlive, SHIPLOCK } from './fixture.js';
import { NODE, TOOL, useProcesses } from './stopping-fixture.js';

const t = useProcesses();

/** The tool runs until it is killed, so its list of signals is complete when the run has ended. */
async function signalsOfTool(script: string, stop: (run: ReturnType<typeof t.run>) => unknown) {
  const run = t.run(script, ['--grace', '1']);
  const pids = await t.startedPids(1);
  await stop(run);
  await run.exited;
  expect(pids.filter(isAlive)).toEqual([]);
  expect((await t.latest()).status).toBe('cancelled');
  return t.lines('signals');
}
const interrupt = (run: any) => run.child.kill('SIGINT');
const cancel = async () => t.api.cancel({ deployment: await t.latest() });

describe('one cancel is one signal for the tool', () => {
  test('below a wrapper that dies without forwarding it', async () => {
    const wrapper = `exec ${NODE} -e 'require("child_process").spawn("sh", [process.env.DIR + "/tool"])'`;
    t.script('tool', `exec ${TOOL}`);
    expect(await signalsOfTool(wrapper, interrupt)).toEqual(['SIGINT']);
  });

  test('below a wrapper that waits without forwarding it', async () => {
    expect(await signalsOfTool(`trap : TERM; ${TOOL}; exit`, cancel)).toEqual(['SIGTERM']);
  });

  test('below `npm run`, which forwards it', async () => {
    const deploy = `exec ${t.script('tool', `exec ${TOOL}`)}`;
    writeFileSync(join(t.directory, 'package.json'), JSON.stringify({ scripts: { deploy } }));
    const npm = 'cd "$DIR" && exec npm run --no-update-notifier deploy';
    expect(await signalsOfTool(npm, interrupt)).toEqual(['SIGINT']);
  });

  test('below a shiplock that holds another environment', async () => {
    const inner = `exec ${SHIPLOCK} run ${t.project} -e staging -- sh -c '${t.script('tool', `exec ${TOOL}`)}'`;
    const run = t.run(inner, ['--grace', '60']);
    await t.startedPids(1);
    run.child.kill('SIGINT');
    await t.untilLines('signals');
    await run.says(/Stopping the command[^]*Stopping the command/);
    t.go();
    await run.exited;
    expect(t.lines('signals')).toEqual(['SIGINT']);
    expect((await t.latest()).status).toBe('cancelled');
  });

  test('when a second signal follows, as on GitHub', async () => {
    const signals = await signalsOfTool(`exec ${TOOL}`, async (run) => {
      run.child.kill('SIGINT');
      await t.untilLines('signals');
      run.child.kill('SIGTERM');
    });
    expect(signals).toEqual(['SIGINT']);
  });

  test('when every process is signalled, as by a service manager', async () => {
    const signals = await signalsOfTool(`${TOOL}; exit`, (run) => {
      const all = listProcesses();
      const shiplock = all.filter(({ pid }) => pid === run.child.pid);
      for (const { pid } of withDescendants(shiplock, all)) process.kill(pid, 'SIGTERM');
    });
    expect(signals).toEqual(['SIGTERM']);
  });

  test('when shiplock is killed during the grace', async () => {
    const signals = await signalsOfTool(`exec ${TOOL}`, async (run) => {
      run.child.kill('SIGINT');
      await t.untilLines('signals');
      await run.stop('SIGKILL');
      await until(async () => (await t.latest()).endedAt);
    });
    expect(signals).toEqual(['SIGINT']);
  });

  describeIf(process.platform === 'linux', 'on Linux', () => {
    test('below a wrapper that forwards another signal', async () => {
      const wrapper = `${TOOL} & trap 'kill -HUP $!' TERM; wait; wait`;
      expect(await signalsOfTool(wrapper, cancel)).toEqual(['SIGHUP']);
    });

    test("and it is SIGINT for a provider of Terraform's, which SIGTERM would end", async () => {
      expect(await signalsOfTool(`TF_PLUGIN_MAGIC_COOKIE=1 ${TOOL}; exit`, cancel)).toEqual(['SIGINT']);
    });
  });

  describeIf(spawnSync('timeout', ['--version']).status === 0, 'with `timeout`', () => {
    test('which has a process group of its own and forwards twice', async () => {
      expect(await signalsOfTool(`timeout 60 ${TOOL}; exit`, cancel)).toEqual(['SIGTERM']);
    });
  });
});

test('what a tool starts to clean up gets no signal, though its wrapper has ended', async () => {
  const tool = t.script(
    'tool',
    `cleanUp() { ${TOOL}; exit; }; trap cleanUp TERM; echo > "$DIR/began"; sleep 60 & wait`,
  );
  const run = t.run(`${tool}; exit`, ['--grace', '2']);
  await t.untilLines('began');
  await cancel();
  await t.startedPids(1);
  await run.exited;
  expect(t.lines('signals')).toEqual([]);
});
