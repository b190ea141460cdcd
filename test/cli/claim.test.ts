import { createHandle } from '../../src/cli/claim-handle.js';
import { until } from '../support/until.js';
import { isAlive, SHIPLOCK } from './fixture.js';
import { useManualClockServer, WORK } from './run-fixture.js';

const t = useManualClockServer();

async function claim(options: string[] = [], variables = {}) {
  const { code, stdout } = await t.start(['claim', t.project, '--version', 'v2', ...options], variables)
    .exited;
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/^slc_[\w-]+\n$/) });
  return stdout.trim();
}
const step = (handle: string, script: string, options: string[] = [], variables = {}) =>
  t.start(['run', '--claim', handle, ...options, '--', 'sh', '-c', script], variables);
const release = (handle: string, outcome: string, options: string[] = [], variables = {}) =>
  t.start(['release', handle, '--outcome', outcome, ...options], variables).exited;
const environment = () => t.api.environment(t.project);

test('steps share the claim whether they fail or not, and only the release moves live', async () => {
  const handle = await claim();
  const nested = `${SHIPLOCK} run ${t.project} -- sh -c 'echo $SHIPLOCK_VERSION $SHIPLOCK_FENCE'`;
  expect(await step(handle, nested, [t.project.toUpperCase()]).exited).toMatchObject({
    code: 0,
    stdout: 'v2 1\n',
  });
  expect((await step(handle, 'exit 3').exited).code).toBe(3);
  expect(await environment()).toMatchObject({ live: null, current: { progress: 'between jobs; sh failed' } });

  const url = 'https://shop.example.com';
  for (let times = 0; times < 2; times++)
    expect((await release(handle, 'succeeded', ['--deployment-url', url])).code).toBe(0);
  expect((await release(handle, 'failed')).code).toBe(76);
  expect(await environment()).toMatchObject({ current: null, live: { version: 'v2', url } });
});

test('the end of a step renews the lease; a longer gap ends the claim, and nothing more counts', async () => {
  const handle = await claim();
  const running = step(handle, WORK);
  await until(async () => (await t.latest()).progress === 'running sh');
  t.clock.advance(800);
  t.go();
  expect((await running.exited).code).toBe(0);
  t.clock.advance(800);
  expect((await t.api.publish(t.project)).status).toBe(409);

  t.clock.advance(101);
  await t.api.deploy(t.project, { version: 'v3' });
  expect(await step(handle, 'echo ran').exited).toMatchObject({
    code: 76,
    stdout: '',
    stderr: expect.stringMatching(/not run.*abandoned/),
  });
  expect((await release(handle, 'succeeded')).code).toBe(76);
  expect((await environment()).live.version).toBe('v3');
});

test('a cancel stops the step and refuses the next, and the failed pipeline counts as cancelled', async () => {
  const handle = await claim();
  const running = step(handle, WORK);
  await running.says(/working/);
  await t.api.cancel({ deployment: await t.latest() });
  expect((await running.exited).code).toBe(80);
  expect(await step(handle, 'echo ran').exited).toMatchObject({ code: 80, stdout: '' });
  expect((await t.latest()).status).toBe('running');
  expect((await release(handle, 'failed')).code).toBe(0);
  expect(await environment()).toMatchObject({ current: null, liveUncertainBecause: 'cancelled' });
});

test('a release stops a step that is still running', async () => {
  const handle = await claim();
  const running = step(handle, WORK);
  await running.says(/working/);
  await release(handle, 'cancelled');
  expect((await running.exited).code).toBe(76);
});

test.each([
  ['SIGTERM', 143],
  ['SIGKILL', null],
] as const)('%s ends the command of a step, and leaves the claim to the release', async (signal, code) => {
  const handle = await claim();
  const running = step(handle, `echo pid $$ >&2; ${WORK}`);
  const [, pid] = await running.says(/pid (\d+)/);
  expect((await running.stop(signal)).code).toBe(code);
  await until(() => !isAlive(Number(pid)));
  expect((await step(handle, 'true').exited).code).toBe(0);
});

test('a claim that is refused or interrupted prints no handle, and a waiter gets one at its turn', async () => {
  const holder = await t.api.claim(t.project);
  expect(await t.start(['claim', t.project]).exited).toMatchObject({ code: 75, stdout: '' });
  const wait = async () => {
    const waiter = t.start(['claim', t.project, '--on-conflict', 'queue', '--json']);
    await waiter.says(/in the queue/);
    return waiter;
  };
  expect(await (await wait()).stop()).toMatchObject({ code: 143, stdout: '' });
  const waiter = await wait();
  await t.api.complete(holder);
  const { handle, deployment } = JSON.parse((await waiter.exited).stdout);
  expect(deployment).toMatchObject({ status: 'running', fence: 2 });
  expect((await release(handle, 'succeeded')).code).toBe(0);
});

test('a claim that was granted again after a loss of history runs no step, and does not go live', async () => {
  const { deployment, claimToken } = await t.api.claim(t.project);
  const key = { SHIPLOCK_CLAIM_KEY: 'shared between the jobs' };
  const handle = createHandle({ deployment: { ...deployment, fence: 7 }, claimToken } as any, [
    key.SHIPLOCK_CLAIM_KEY,
  ]);

  expect(await step(handle, 'echo ran', [], key).exited).toMatchObject({ code: 76, stdout: '' });
  expect((await release(handle, 'succeeded', [], key)).code).toBe(76);
  expect(await environment()).toMatchObject({ current: null, live: null });
});

test('a handle is of no use to another token, unless the jobs share a key', async () => {
  const other = { SHIPLOCK_TOKEN: (await t.api.withToken('deployer', { name: t.project })).token! };
  const handle = await claim();
  expect(Buffer.from(handle.slice(4), 'base64url').toString()).not.toContain(t.project);
  expect((await release(handle, 'succeeded', [], other)).code).toBe(77);

  const key = { SHIPLOCK_CLAIM_KEY: 'shared between the jobs' };
  const shared = await claim(['-e', 'staging'], key);
  expect((await release(shared, 'succeeded', [], { ...other, ...key })).code).toBe(0);
});

test('a pipeline outlasts a rotation of its token, whichever secret its later jobs have', async () => {
  const old = { SHIPLOCK_TOKEN: (await t.api.withToken('deployer', { name: t.project })).token! };
  const handle = await claim([], old);
  const { body } = await t.api.send('POST', `/v1/tokens/${t.project}/rotate`, { overlapSeconds: 0 });
  const ran = await step(handle, 'echo ran', [], { SHIPLOCK_TOKEN: body.token }).exited;
  expect(ran).toMatchObject({ code: 0, stdout: 'ran\n' });
  expect((await release(handle, 'succeeded', [], old)).code).toBe(0);
});

test('a step with a bad handle, or with options that disagree with it, is not run', async () => {
  const handle = await claim();
  const cases: [string, string[], RegExp][] = [
    ['', [t.project], /handle is empty/],
    ['dep_123', [], /not a handle/],
    [handle.slice(0, -8), [], /damaged/],
    [handle, ['blog'], /not for blog/],
    [handle, ['-e', 'staging'], /not for .* \(staging\)/],
    [handle, ['--version', 'v3'], /cannot be used with/],
  ];
  for (const [given, options, message] of cases) {
    const { code, stdout, stderr } = await step(given, 'echo ran', options).exited;
    expect([code === 0, stdout, stderr]).toEqual([false, '', expect.stringMatching(message)]);
  }
});
