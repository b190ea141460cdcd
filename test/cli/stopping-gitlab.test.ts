import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { listProcesses, sendSignal, withDescendants } from '../../src/cli/supervise/processes.js';
import { describeIf } from '../support/database.js';
import { until } from '../support/until.js';
import { UNTIL_GO } from './fixture.js';
import { TOOL, useProcesses } from './stopping-fixture.js';

const t = useProcesses();
const GITLAB = { GITLAB_CI: 'true' };

/** Cancels a job as the Docker executor does: SIGTERM for one process at a time, and SIGKILL for all after 20 s. */
async function cancelJob(run: ReturnType<typeof t.run>) {
  const all = listProcesses();
  const job = withDescendants(
    all.filter(({ pid }) => pid === run.child.pid),
    all,
  );
  const pids = [...job].map(({ pid }) => pid).sort((a, b) => b - a);
  const killing = setTimeout(() => pids.forEach((pid) => sendSignal(pid, 'SIGKILL')), 20_000);
  for (const pid of pids) {
    if (!sendSignal(pid, 'SIGTERM')) continue;
    for (let looks = 0; looks < 6 && run.child.exitCode === null && existsSync(`/proc/${pid}`); looks++)
      await Promise.race([sleep(1000), run.exited]);
  }
  const exit = await run.exited;
  clearTimeout(killing);
  return exit;
}

async function expectCancelledAndUncertain() {
  const { id, status } = await t.latest();
  expect(status).toBe('cancelled');
  expect(await t.api.environment(t.project)).toMatchObject({ live: null, liveUncertain: id });
}

describeIf(
  process.platform === 'linux',
  'a cancelled GitLab job is recorded as cancelled and uncertain',
  () => {
    test.each(['set -e', 'set +e'])('with `%s`, when its newest step dies first', async (option) => {
      const step = t.script('step', 'echo > "$DIR/began"; exec sleep 60');
      // The step starts after shiplock's own processes, so the runner comes to it before any of them.
      const run = t.run(`${option}; sleep 0.1; ${step}; true`, [], GITLAB);
      await t.untilLines('began');
      expect((await cancelJob(run)).signal).toBeNull();
      await expectCancelledAndUncertain();
    });

    test('before its next step, if the step has run for some seconds', async () => {
      const step = t.script('step', 'echo $$ > "$DIR/pids"; exec sleep 60');
      const run = t.run(`sleep 0.1; ${step}; sleep 0.9; echo next step`, [], GITLAB);
      const [stepPid] = await t.startedPids(1);
      await until(() =>
        listProcesses().some(({ pid, parent }) => parent === run.child.pid && pid > stepPid!),
      );
      expect((await cancelJob(run)).stdout).toBe('');
      await expectCancelledAndUncertain();
    });

    test("when its tool is slow to stop, which gets only the runner's signal", async () => {
      const run = t.run(`set -e; ${TOOL}; echo next step`, ['--grace', '1'], GITLAB);
      await t.startedPids(1);
      expect(await cancelJob(run)).toMatchObject({ code: 143, stdout: '' });
      expect(t.lines('signals')).toEqual(['SIGTERM']);
      await expectCancelledAndUncertain();
    });
  },
);

test('a GitLab job that no one cancels keeps its outcome', async () => {
  const runs = ['0', '143'].map((code) => t.run(`${UNTIL_GO}; exit ${code}`, ['-e', `exit-${code}`], GITLAB));
  t.go();
  expect(await Promise.all(runs.map(async (run) => (await run.exited).code))).toEqual([0, 143]);
  const { items } = (await t.api.get(`/v1/deployments?project=${t.project}`)).body;
  expect(Object.fromEntries(items.map((each: any) => [each.environment, each.status]))).toEqual({
    'exit-0': 'succeeded',
    'exit-143': 'failed',
  });
});
