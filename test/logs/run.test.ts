import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execute } from '../cli/execute.js';
import { SHIPLOCK, UNTIL_GO, useServer } from '../cli/fixture.js';
import { ADMIN_TOKEN } from '../support/api.js';
import { until } from '../support/until.js';
import { wholeLog, writeLog } from './log-api.js';

const t = useServer();
const log = async () => wholeLog(t.api, { deployment: await t.latest() });
const go = () => writeFileSync(join(t.directory, 'go'), '');
const shell = (script: string) => execute(t, ['sh', '-c', script]);

test('passes output and the exit code on unchanged, and keeps the output masked', async () => {
  const script = String.raw`printf 'sk_li'; sleep 0.05; echo "ve_123 $SHIPLOCK_TOKEN"; echo FATAL > /dev/stderr; exit 3`;
  const { code, stdout, stderr } = await t.run(script, ['--log'], { STRIPE_KEY: 'sk_live_123' }).exited;
  expect({ code, stdout }).toEqual({ code: 3, stdout: `sk_live_123 ${ADMIN_TOKEN}\n` });
  expect(stderr).toMatch(/\nFATAL\nshiplock: The command exited with code 3/);
  const printed = await t.cli(['logs', t.project]);
  expect(printed.stdout.split('\n').sort()).toEqual(['', '*** ***', 'FATAL']);
  expect(printed).toMatchObject({ code: 0, stderr: expect.stringContaining('exited with code 3') });
});

test('keeps the order of both streams where they go to one file, and any bytes', async () => {
  const script = String.raw`for n in 1 2 3; do echo o$n; echo e$n >&2; done; printf "\377\0\303"; printf "\251"`;
  const { stdout } = await shell(
    `${SHIPLOCK} run ${t.project} --log -- sh -c '${script}' > "$DIR/out" 2>&1; sed -n 8p "$DIR/out" | head -c 4 | od -An -tx1`,
  );
  expect(stdout.trim()).toBe('ff 00 c3 a9');
  expect(await log()).toBe('o1\ne1\no2\ne2\no3\ne3\n\uFFFD\0é');
});

test('a reader that leaves ends the command as it would without --log', async () => {
  await shell(`${SHIPLOCK} run ${t.project} --log -- yes | head -n 1`);
  expect(await t.latest()).toMatchObject({ status: 'failed', error: 'The command was ended by SIGPIPE.' });
});

test('a reader that stalls costs no heartbeat, and gets everything', async () => {
  const run = `${SHIPLOCK} run ${t.project} --log --lease 10 -- head -c 3000000 /dev/zero`;
  const done = shell(`${run} | { ${UNTIL_GO}; wc -c; }`);
  await until(log);
  const { revision } = await t.latest();
  await until(async () => (await t.latest()).revision > revision);
  go();
  expect((await done).stdout.trim()).toBe('3000000');
  expect((await t.latest()).status).toBe('succeeded');
});

test('a process that is left running neither holds up the end nor loses its output', async () => {
  const run = t.run(`echo first; (${UNTIL_GO}; echo later) &`, ['--log', '--leave-running']);
  await until(() => run.child.exitCode === 0);
  go();
  expect((await run.exited).stdout).toBe('first\nlater\n');
  expect(await log()).toBe('first\n');
});

test.each(['SIGTERM', 'SIGKILL'] as const)(
  'the command can still print while it cleans up after %s',
  async (signal) => {
    const run = t.run(`trap 'echo cleaned; exit 1' TERM; ${UNTIL_GO}`, ['--log']);
    await t.untilLines('began');
    expect((await run.stop(signal)).stdout).toBe('cleaned\n');
    if (signal === 'SIGTERM') expect(await log()).toContain('cleaned\n');
  },
);

test('the steps of one claim share a log', async () => {
  const handle = (await t.cli(['claim', t.project])).stdout.trim();
  const step = () => t.cli(['run', '--claim', handle, '--log', '--', 'echo', 'step']);
  await step();
  await step();
  expect(await log()).toBe('step\nstep\n');
});

test('logs --follow prints a worker’s lines as they come, until the end', async () => {
  await t.api.claim(t.project, { runBy: 'orchestrator' });
  const follower = t.start(['logs', t.project, '--follow']);
  t.start(['worker', '-p', t.project, '--log', '--', 'sh', '-c', `echo one; ${UNTIL_GO}; echo two`]);
  await until(() => follower.stdout === 'one\n');
  go();
  expect(await follower.exited).toMatchObject({ code: 0, stdout: 'one\ntwo\n' });
});

test('a log cannot command a terminal or a CI runner', async () => {
  const claim = await t.api.claim(t.project);
  await writeLog(t.api, claim, 0, '\x1b[31mred\x1b[2J\x07\n\x1b[0m::add-mask::x\n##[error]y\n');
  expect((await t.cli(['logs', t.project, claim.deployment.id])).stdout).toBe(
    'red\\u0007\n\\u003a:add-mask::x\n#\\u0023[error]y\n',
  );
});
