import { execFileSync, spawn } from 'node:child_process';
import { CLI } from '../support/process.js';
import { until } from '../support/until.js';
import { isAlive } from './fixture.js';
import { DAEMON, DEAF_TREE, TOOL, TREE, useProcesses } from './stopping-fixture.js';

const t = useProcesses();

function guardOf(shiplock: number) {
  const listing = execFileSync('ps', ['-A', '-ww', '-o', 'pid=', '-o', 'ppid=', '-o', 'command='], {
    encoding: 'utf8',
  });
  return Number(new RegExp(`^ *(\\d+) +${shiplock} .*guard-process`, 'm').exec(listing)?.[1]);
}

async function expectFreeAndUncertain() {
  const deployment = await t.latest();
  expect(deployment).toMatchObject({ status: 'failed', error: expect.stringContaining('was killed') });
  expect(await t.api.environment(t.project)).toMatchObject({ liveUncertain: deployment.id });
  expect((await t.api.claim(t.project)).granted).toBe(true);
}

describe('the guard stops the command and then frees the claim', () => {
  test('when shiplock is killed together with its process group', async () => {
    const run = spawn(process.execPath, [CLI, 'run', t.project, '--', 'sh', '-c', DEAF_TREE], {
      env: { ...process.env, ...t.variables },
      detached: true,
      stdio: 'ignore',
    });
    t.cleanUp(() => run.kill('SIGKILL'));
    const pids = await t.startedPids();
    process.kill(-run.pid!, 'SIGKILL');
    expect(await t.survivorsOfClaim(pids)).toEqual([]);
    await expectFreeAndUncertain();
  });

  test('when a worker is killed', async () => {
    const worker = t.start(['worker', '--project', t.project, '--', 'sh', '-c', TREE]);
    await t.api.claim(t.project, { runBy: 'orchestrator' });
    const pids = await t.startedPids();
    worker.child.kill('SIGKILL');
    expect(await t.survivorsOfClaim(pids)).toEqual([]);
    await expectFreeAndUncertain();
  });

  test('when earlier guards were killed, which disturbed nothing', async () => {
    const run = t.run(TREE);
    const pids = await t.startedPids();
    for (const signal of ['SIGKILL', 'SIGTERM']) {
      const guard = guardOf(run.child.pid!);
      process.kill(guard, signal);
      await until(() => guardOf(run.child.pid!) && guardOf(run.child.pid!) !== guard);
    }
    expect(pids.filter(isAlive)).toEqual(pids);
    run.child.kill('SIGKILL');
    expect(await t.survivorsOfClaim(pids)).toEqual([]);
    await expectFreeAndUncertain();
  });
});

test('the guard takes a run that is killed while it waits out of the queue', async () => {
  await t.api.claim(t.project);
  const run = t.run('true', ['--on-conflict', 'queue']);
  await until(() => run.stderr.includes('in the queue'));
  run.child.kill('SIGKILL');
  await until(async () => (await t.latest()).endedAt);
  expect(await t.latest()).toMatchObject({ status: 'cancelled', startedAt: null });
});

test('the guard reports the success of a command that had exited, and leaves its daemon', async () => {
  const run = t.run(
    `${DAEMON} >> "$DIR/pids"; ${TOOL} & until [ $(wc -l < "$DIR/pids") = 2 ]; do sleep 0.05; done`,
    ['--grace', '1'],
  );
  const pids = await t.startedPids(2);
  await t.untilLines('signals');
  run.child.kill('SIGKILL');
  expect(await t.survivorsOfClaim(pids)).toEqual([pids[0]]);
  expect((await t.latest()).status).toBe('succeeded');
});

test('the guard does not get round --hold-on-abandon', async () => {
  const run = t.run(TREE, ['--hold-on-abandon']);
  const pids = await t.startedPids();
  const guard = guardOf(run.child.pid!);
  run.child.kill('SIGKILL');
  await until(() => !isAlive(guard));
  expect(pids.filter(isAlive)).toEqual([]);
  expect((await t.latest()).status).toBe('running');
});

test('the guard kills the command before the lease ends when shiplock is frozen', async () => {
  const run = t.run(DEAF_TREE, ['--lease', '4']);
  const pids = await t.startedPids();
  run.child.kill('SIGSTOP');
  expect(await t.survivorsOfClaim(pids)).toEqual([]);
  run.child.kill('SIGCONT');
  expect((await run.exited).code).toBe(76);
});
