import { SHIPLOCK, UNTIL_GO } from './fixture.js';
import { TOOL, useProcesses } from './stopping-fixture.js';

const t = useProcesses();
const inner = (options: string, script: string) =>
  `${SHIPLOCK} run ${t.project} ${options} -- ${t.script('inner', script)}`;
const deployments = async () =>
  (await t.api.get(`/v1/deployments?project=${t.project}&order=asc`)).body.items;

describe('a request for an orchestrator from inside a run', () => {
  const ask = (call: string, options: string) => t.run(`${SHIPLOCK} ${call} ${t.project} ${options}`).exited;

  test.each([
    ['publish', '--follow'],
    ['rollback', '--follow'],
    ['publish', '--on-conflict cancel'],
  ])('is refused as %s %s, which would wait for that run or stop it', async (call, options) => {
    expect(await ask(call, options)).toMatchObject({
      code: 64,
      stderr: expect.stringContaining('Nothing was requested'),
    });
    expect(await deployments()).toMatchObject([{ cancelRequested: false }]);
  });

  test('is accepted for another environment', async () => {
    expect((await ask('publish', '-e staging --on-conflict cancel')).code).toBe(0);
    expect(await deployments()).toMatchObject([{ status: 'succeeded' }, { status: 'claimed' }]);
  });
});

describe('a run inside a run of the same environment', () => {
  test.each(['reject', 'queue', 'cancel'])('runs under its claim with --on-conflict %s', async (policy) => {
    const script = `echo $SHIPLOCK_DEPLOYMENT_ID $SHIPLOCK_VERSION; ${SHIPLOCK} progress inside; exit 3`;
    const exit = await t.run(`${inner(`--on-conflict ${policy}`, script)}; echo $?`, ['--version', 'v1'])
      .exited;
    const [only, ...others] = await deployments();
    expect(exit).toMatchObject({ code: 0, stdout: `${only.id} v1\n3\n` });
    expect(only).toMatchObject({ status: 'succeeded', progress: 'inside' });
    expect(others).toEqual([]);
  });

  test('does so through a run of another environment, and at another address of the server', async () => {
    const innermost = inner(`-e Production --url ${(await t.proxy()).url}`, 'echo $SHIPLOCK_ENVIRONMENT');
    const exit = await t.run(`${SHIPLOCK} run ${t.project} -e staging -- ${innermost}`).exited;
    expect(exit).toMatchObject({ code: 0, stdout: 'production\n' });
    expect(await deployments()).toMatchObject([{ environment: 'production' }, { environment: 'staging' }]);
  });

  test("does so in a worker's command, which has no token, and says what is not recorded", async () => {
    const script = inner('--version other', 'echo $SHIPLOCK_VERSION');
    const worker = t.start(['worker', '--project', t.project, '--', 'sh', '-c', script]);
    await t.api.claim(t.project, { runBy: 'orchestrator', version: 'v1' });
    await worker.says(/Only version v1 is recorded[^]*version v1 succeeded/);
    expect((await worker.stop()).stdout).toBe('other\n');
  });

  test('is refused if it is a rollback', async () => {
    const exit = await t.run(inner('--rollback', 'echo deployed')).exited;
    expect(exit).toMatchObject({
      code: 64,
      stdout: '',
      stderr: expect.stringContaining('cannot run inside'),
    });
  });

  test('does not outlive the claim, even with --leave-running', async () => {
    const script = `${inner('--grace 1', `exec ${TOOL}`)} & until [ -s "$DIR/pids" ]; do sleep 0.05; done`;
    t.run(script, ['--leave-running']);
    expect(await t.survivorsOfClaim(await t.startedPids(1))).toEqual([]);
    expect(t.lines('signals')).toEqual(['SIGTERM']);
  });

  test('takes a claim of its own once that one has ended', async () => {
    const later = `(${UNTIL_GO}; ${inner('', 'echo $SHIPLOCK_FENCE > "$DIR/fence"')}; echo > "$DIR/done")`;
    await t.run(`${later} > /dev/null 2>&1 &`, ['--leave-running']).exited;
    t.go();
    await t.untilLines('done');
    expect(t.lines('fence')).toEqual(['2']);
    expect(await deployments()).toMatchObject([{ status: 'succeeded' }, { status: 'succeeded' }]);
  });

  test('does not run after that claim was lost', async () => {
    const again = inner('', 'echo deployed');
    const run = t.run(`again() { ${again}; exit; }; trap again TERM; echo > "$DIR/began"; sleep 60 & wait`);
    await t.untilLines('began');
    await t.api.forceRelease({ deployment: await t.latest() });
    expect(await run.exited).toMatchObject({ code: 76, stdout: '' });
    expect(await deployments()).toHaveLength(1);
  });
});
