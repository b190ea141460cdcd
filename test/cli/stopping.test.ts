import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { listFromPs } from '../../src/cli/supervise/processes.js';
import { describeIf } from '../support/database.js';
import { until } from '../support/until.js';
import { isAlive, SHIPLOCK, UNTIL_GO } from './fixture.js';
import { DAEMON, DEAF_TREE, TOOL, TREE, useProcesses } from './stopping-fixture.js';

const t = useProcesses();
const { go, startedPids, survivorsOfClaim } = t;

describe('a signal', () => {
  test.each([
    ['INT', 130],
    ['TERM', 143],
    ['HUP', 129],
  ])('SIG%s reaches the command, and the claim is cancelled once it has ended', async (name, code) => {
    const run = t.run(
      `trap 'echo ${name} >> "$DIR/signals"; ${UNTIL_GO}; exit 0' ${name}; echo >> "$DIR/ready"; while :; do sleep 0.05; done`,
      ['--grace', '60'],
    );
    await t.untilLines('ready');
    run.child.kill(`SIG${name}` as NodeJS.Signals);
    await t.untilLines('began');
    expect((await t.latest()).status).toBe('running');
    go();
    expect((await run.exited).code).toBe(code);
    expect(t.lines('signals')).toEqual([name]);
    expect((await t.latest()).status).toBe('cancelled');
  });

  test('SIGINT ends background jobs too, which ignore it', async () => {
    const run = t.run(TREE, ['--grace', '60']);
    const pids = await startedPids();
    run.child.kill('SIGINT');
    expect(await survivorsOfClaim(pids)).toEqual([]);
    expect((await run.exited).code).toBe(130);
  });
});

describe('no process outlives the claim', () => {
  test('on a cancel, though it ignores signals', async () => {
    const run = t.run(DEAF_TREE, ['--grace', '1']);
    const pids = await startedPids();
    await t.cli(['cancel', t.project, '--reason', 'wrong branch']);
    expect(await survivorsOfClaim(pids)).toEqual([]);
    expect(await run.exited).toMatchObject({ code: 80, stderr: expect.stringContaining('wrong branch') });
    expect((await t.latest()).status).toBe('cancelled');
  });

  test('at --max-run, and exiting 0 when told to stop is no success', async () => {
    expect((await t.run(`trap 'exit 0' TERM; sleep 60 & wait`, ['--max-run', '1']).exited).code).toBe(80);
    expect((await t.latest()).status).toBe('cancelled');
  });

  test('with --on-conflict cancel, the new command starts after the old has ended', async () => {
    const old = t.run(`trap 'sleep 0.3; echo old >> "$DIR/order"; exit' TERM; ${UNTIL_GO}`);
    await t.untilLines('began');
    expect((await t.run('echo new >> "$DIR/order"', ['--on-conflict', 'cancel']).exited).code).toBe(0);
    expect((await old.exited).code).toBe(80);
    expect(t.lines('order')).toEqual(['old', 'new']);
  });

  test('on a force-release, whatever the grace', async () => {
    const run = t.run(DEAF_TREE, ['--grace', '1h']);
    const pids = await startedPids();
    await t.cli(['force-release', t.project, (await t.latest()).id, '--reason', 'stuck']);
    expect((await run.exited).code).toBe(76);
    expect(pids.filter(isAlive)).toEqual([]);
    expect(await t.latest()).toMatchObject({ status: 'abandoned', lateResult: 'cancelled' });
  });

  test('when the server stops answering', async () => {
    const proxy = await t.proxy();
    const run = t.run(DEAF_TREE, ['--lease', '4', '--grace', '1h'], { SHIPLOCK_URL: proxy.url });
    const pids = await startedPids();
    proxy.blackHole();
    expect(await survivorsOfClaim(pids)).toEqual([]);
    expect(await run.exited).toMatchObject({
      code: 76,
      stderr: expect.stringContaining('could not be renewed'),
    });
  });

  test('when the command ends by itself, except a daemon', async () => {
    const run = t.run(`${DAEMON} >> "$DIR/pids"; sleep 60 & echo $! >> "$DIR/pids"`);
    const pids = await startedPids(2);
    expect(await survivorsOfClaim(pids)).toEqual([pids[0]]);
    expect((await run.exited).code).toBe(0);
  });

  test('unless --leave-running says so', async () => {
    await t.run('sleep 60 > /dev/null 2>&1 & echo $! >> "$DIR/pids"', ['--leave-running']).exited;
    expect((await startedPids(1)).every(isAlive)).toBe(true);
  });
});

describeIf(
  process.platform === 'linux',
  'a child that has left its parent, its session and its variables',
  () => {
    const ESCAPES = `
    env -i setsid -f sh -c 'echo $$ >> "$0"; exec sleep 60' "$DIR/pids"
    setsid -f perl -e 'open PIDS, ">>", "$ENV{DIR}/pids"; $0 = "x" x 100000; print PIDS "$$\\n"; close PIDS; sleep 60'
    sleep 60`;

    test.each([
      ['with prlimit', () => process.env.PATH],
      ['with only a shell', () => pathWith('sh', 'env', 'setsid', 'perl', 'sleep', 'cat')],
    ])('is stopped %s', async (_, path) => {
      t.run(ESCAPES, [], { PATH: path() });
      const pids = await startedPids(2);
      await t.api.cancel({ deployment: await t.latest() });
      expect(await survivorsOfClaim(pids)).toEqual([]);
    });

    function pathWith(...programs: string[]) {
      for (const program of programs) symlinkSync(which.sync(program), join(t.directory, program));
      return t.directory;
    }
  },
);

test.each([
  ['a cancel', 0, 'succeeded', async () => t.api.cancel({ deployment: await t.latest() })],
  ['a signal', 3, 'failed', (run: any) => run.child.kill('SIGTERM')],
])('%s while background jobs end leaves exit code %d as %s', async (_, code, status, stop) => {
  const run = t.run(`${TOOL} & until [ -s "$DIR/pids" ]; do sleep 0.05; done; exit ${code}`, [
    '--grace',
    '1',
  ]);
  await t.untilLines('signals');
  await stop(run);
  expect((await run.exited).code).toBe(code);
  expect((await t.latest()).status).toBe(status);
  expect(t.lines('signals')).toEqual(['SIGTERM']);
});

test('a restart of the server within the lease loses neither the claim nor the result', async () => {
  const run = t.run(`${UNTIL_GO}; echo >> "$DIR/done"`, ['--lease', '60']);
  await t.untilLines('began');
  await t.restart(async () => {
    go();
    await t.untilLines('done');
  });
  expect((await run.exited).code).toBe(0);
  expect((await t.latest()).status).toBe('succeeded');
}, 60_000);

test('without /proc, `ps` finds the same processes', async () => {
  const child = spawn('sleep', ['60'], {
    env: { PATH: process.env.PATH, [t.project.replace('-', '_')]: '1' },
    detached: true,
  });
  t.cleanUp(() => child.kill());
  await once(child, 'spawn');
  expect(
    listFromPs().filter(({ environment }) => environment.includes(t.project.replace('-', '_'))),
  ).toMatchObject([{ pid: child.pid, parent: process.pid, group: child.pid, name: 'sleep' }]);
});

describeIf(/util-linux/.test(String(spawnSync('script', ['--version']).stdout)), 'on a terminal', () => {
  function runOnTerminal(script: string) {
    writeFileSync(join(t.directory, 'deploy.sh'), `echo $PPID > "$DIR/shiplock"; ${script}`);
    const line = `exec ${SHIPLOCK} run ${t.project} --grace 60 -- sh "$DIR/deploy.sh"`;
    const terminal = spawn('script', ['-qefc', line, '/dev/null'], {
      env: { ...process.env, ...t.variables, SHELL: '/bin/sh' },
    });
    t.cleanUp(() => terminal.kill('SIGKILL'));
    let screen = '';
    terminal.stdout.on('data', (text) => (screen += text));
    return {
      shows: (text: string) => until(() => screen.includes(text)),
      type: (keys: string) => terminal.stdin.write(keys),
      code: once(terminal, 'exit').then(([code]) => code),
    };
  }

  test('a prompt on /dev/tty works', async () => {
    const { type, code } = runOnTerminal('read answer < /dev/tty; echo "$answer" > "$DIR/answer"');
    await t.untilLines('shiplock');
    type('yes\n');
    expect(await code).toBe(0);
    expect(t.lines('answer')).toEqual(['yes']);
  });

  test.each([
    ['Ctrl-C', (type: (keys: string) => void) => type('\x03')],
    ['a SIGINT to shiplock alone', () => process.kill(Number(t.lines('shiplock')[0]), 'SIGINT')],
  ])('%s reaches the command once', async (_, interrupt) => {
    const { type, shows, code } = runOnTerminal(`trap 'echo INT >> "$DIR/signals"' INT; ${UNTIL_GO}`);
    await t.untilLines('began');
    interrupt(type);
    await t.untilLines('signals');
    await shows('Stopping the command');
    go();
    expect(await code).toBe(130);
    expect(t.lines('signals')).toEqual(['INT']);
    expect((await t.latest()).status).toBe('cancelled');
  });

  test('a cancel stops the whole tree', async () => {
    const { code } = runOnTerminal(TREE);
    const pids = await startedPids();
    await t.api.cancel({ deployment: await t.latest() });
    expect(await survivorsOfClaim(pids)).toEqual([]);
    expect(await code).toBe(80);
  });
});
