import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFromPs } from '../../src/cli/supervise/processes.js';
import { describeIf } from '../support/database.js';
import { CLI } from '../support/process.js';
import { until } from '../support/until.js';
import { isAlive, SHIPLOCK, UNTIL_GO, useServer } from './fixture.js';

const t = useServer();

const DAEMON = `'${process.execPath}' -e 'const c = require("child_process").spawn("sleep", ["60"], { detached: true, stdio: "ignore" }); c.unref(); console.log(String(c.pid))'`;
/** A shell with a child, an orphan and a daemon in a session of its own. */
const TREE = `${DAEMON} >> "$DIR/pids"; sleep 60 & echo $! >> "$DIR/pids"; (sleep 60 & echo $! >> "$DIR/pids"); echo $$ >> "$DIR/pids"; wait`;
const DEAF_TREE = `trap '' INT TERM; ${TREE}`;

async function startedPids(count = 4) {
  const pids = (await t.untilLines('pids', count)).map(Number);
  t.cleanUp(() => pids.filter(isAlive).forEach((pid) => process.kill(pid, 'SIGKILL')));
  return pids;
}

/** The processes that are alive at the first sight of the claim's end. */
async function survivorsOfClaim(pids: number[]) {
  await until(async () => (await t.latest()).endedAt);
  return pids.filter(isAlive);
}

const go = () => writeFileSync(join(t.directory, 'go'), '');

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

  test('when shiplock is killed', async () => {
    const run = t.run(TREE);
    const pids = await startedPids();
    run.child.kill('SIGKILL');
    await until(() => !pids.some(isAlive));
    expect((await t.latest()).status).toBe('running');
  });

  test('when shiplock is killed together with its process group', async () => {
    const run = spawn(process.execPath, [CLI, 'run', t.project, '--', 'sh', '-c', DEAF_TREE], {
      env: { ...process.env, ...t.variables },
      detached: true,
      stdio: 'ignore',
    });
    t.cleanUp(() => run.kill('SIGKILL'));
    const pids = await startedPids();
    process.kill(-run.pid!, 'SIGKILL');
    await until(() => !pids.some(isAlive));
    expect((await t.latest()).status).toBe('running');
  });

  test('when shiplock is frozen', async () => {
    const run = t.run(DEAF_TREE, ['--lease', '4']);
    const pids = await startedPids();
    run.child.kill('SIGSTOP');
    expect(await survivorsOfClaim(pids)).toEqual([]);
    run.child.kill('SIGCONT');
    expect((await run.exited).code).toBe(76);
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
  expect(listFromPs(t.project.replace('-', '_')).filter(({ marked }) => marked)).toEqual([
    { pid: child.pid, parent: process.pid, group: child.pid, marked: true },
  ]);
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
