import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ADMIN_TOKEN } from '../support/api.js';
import { until } from '../support/until.js';
import { SHIPLOCK, useServer } from './fixture.js';

const t = useServer();
const DEPLOY = 'echo deployed';

describe('the command', () => {
  test('gets the deployment in variables, has input and output, and can report', async () => {
    const run = t.run(
      `echo $SHIPLOCK_PROJECT $SHIPLOCK_ENVIRONMENT $SHIPLOCK_VERSION $SHIPLOCK_DEPLOYMENT_ID $SHIPLOCK_FENCE
       cat; echo complaint >&2; ${SHIPLOCK} progress nearly there --url https://shop.example.com`,
      ['--version', '1.0'],
    );
    run.child.stdin.end('typed\n');
    const { code, stdout, stderr } = await run.exited;

    const deployment = await t.latest();
    expect({ code, stdout }).toEqual({
      code: 0,
      stdout: `${t.project} production 1.0 ${deployment.id} 1\ntyped\n`,
    });
    expect(stderr).toContain('complaint\n');
    expect(deployment).toMatchObject({
      status: 'succeeded',
      progress: 'nearly there',
      url: 'https://shop.example.com',
    });
  });

  test.each([
    ['exit 3', 3, 'exited with code 3'],
    ['kill -KILL $$', 137, 'ended by SIGKILL'],
  ])('`%s` fails the deployment and passes its code on', async (script, code, error) => {
    expect((await t.run(script).exited).code).toBe(code);
    expect(await t.latest()).toMatchObject({ status: 'failed', error: expect.stringContaining(error) });
  });

  test("gets the caller's token and variables, and no secret of the server's", async () => {
    const names =
      'ADMIN_TOKEN DATABASE_URL EVENTSTORE_URL ORCHESTRATOR_URL ORCHESTRATOR_SECRET WEBHOOK_URLS WEBHOOK_SECRET';
    const secrets = Object.fromEntries(names.split(' ').map((name) => [`SHIPLOCK_${name}`, 'server-secret']));
    const { stdout } = await t.run('env', [], { ...secrets, CLOUD_KEY: 'needed' }).exited;
    expect(stdout).not.toContain('server-secret');
    expect(stdout.split('\n')).toEqual(
      expect.arrayContaining(['CLOUD_KEY=needed', `SHIPLOCK_TOKEN=${ADMIN_TOKEN}`]),
    );

    const asAdmin = await t.run('env', [], { SHIPLOCK_ADMIN_TOKEN: ADMIN_TOKEN }).exited;
    expect(asAdmin.stdout).toContain('SHIPLOCK_FENCE=2');
    expect(asAdmin.stdout).not.toContain(ADMIN_TOKEN);
  });

  test('every choice reaches the server', async () => {
    const options =
      '--kind task --sequence 7 --lease 2m --max-run 1h --hold-on-abandon --override urgent --on-conflict cancel';
    await t.run('true', [...options.split(' '), '--slug', t.project, '--metadata', '{"a":1}']).exited;
    expect(await t.latest()).toMatchObject({
      status: 'succeeded',
      kind: 'task',
      sequence: 7,
      leaseSeconds: 120,
      maxRunSeconds: 3600,
      holdOnAbandon: true,
      override: 'urgent',
      onConflict: 'cancel',
      slug: t.project,
      metadata: { a: 1 },
    });
  });

  test('--rollback deploys the version before live', async () => {
    const first = await t.api.deploy(t.project, { version: 'good' });
    await t.api.deploy(t.project, { version: 'bad' });
    const { stdout } = await t.run(
      'echo $SHIPLOCK_VERSION $SHIPLOCK_ROLLBACK_TO $SHIPLOCK_PREVIOUS_VERSION',
      ['--rollback'],
    ).exited;
    expect(stdout).toBe(`good ${first.deployment.id} bad\n`);
    expect((await t.api.environment(t.project)).live.version).toBe('good');
  });
});

describe('who and what', () => {
  test.each([
    [
      {
        GITHUB_ACTIONS: 'true',
        GITHUB_SHA: 'abc',
        GITHUB_TRIGGERING_ACTOR: 'release-bot',
        GITHUB_SERVER_URL: 'https://github.example',
        GITHUB_REPOSITORY: 'acme/shop',
        GITHUB_RUN_ID: '5',
      },
      {
        source: 'github-actions',
        version: 'abc',
        actor: 'release-bot',
        runUrl: 'https://github.example/acme/shop/actions/runs/5',
      },
    ],
    [
      {
        GITLAB_CI: 'true',
        CI_COMMIT_SHA: 'def',
        GITLAB_USER_LOGIN: 'ci',
        CI_JOB_URL: 'https://gitlab.example/1',
      },
      { source: 'gitlab-ci', version: 'def', actor: 'ci', runUrl: 'https://gitlab.example/1' },
    ],
  ])('come from CI (%#)', async (variables, expected) => {
    await t.run('true', [], variables).exited;
    expect(await t.latest()).toMatchObject(expected);
  });

  test('come from git elsewhere', async () => {
    const git = (...args: string[]) =>
      execFileSync('git', args, { cwd: t.directory, encoding: 'utf8', stdio: 'pipe' }).trim();
    git('init');
    git('config', 'user.name', 'release-bot');
    git(
      '-c',
      'user.email=ci@example.com',
      'commit',
      '--allow-empty',
      '--no-gpg-sign',
      '--no-verify',
      '-m',
      'Start',
    );
    await t.run('true', [], { GIT_DIR: join(t.directory, '.git') }).exited;
    expect(await t.latest()).toMatchObject({
      source: 'cli',
      actor: 'release-bot',
      version: git('rev-parse', 'HEAD'),
    });
  });
});

describe('a loser', () => {
  test('exits 75 and is told who is deploying what, and how to follow it', async () => {
    const winner = await t.api.claim(t.project, { version: '2.0', actor: 'release-bot' });
    const { code, stdout, stderr } = await t.run(DEPLOY).exited;
    expect({ code, stdout }).toEqual({ code: 75, stdout: '' });
    expect(stderr).toMatch(
      /release-bot via token admin is deploying version 2\.0.*\n.*since +\d{4}-.*\n.*last heartbeat +\d+ s ago/,
    );
    expect(stderr).toContain(`shiplock watch ${t.project} ${winner.deployment.id}`);
    expect(stderr).not.toMatch(/fail/i);
  });

  test.each([
    ['2.0', 'succeeded', 0],
    ['2.0', 'failed', 1],
    ['2.1', 'succeeded', 75],
  ])('of version %s that follows a 2.0 that %s exits %d', async (version, outcome, code) => {
    const winner = await t.api.claim(t.project, { version: '2.0' });
    const run = t.run(DEPLOY, ['--follow', '--version', version]);
    await run.says(/is busy/);
    await t.api.complete(winner, outcome);
    expect((await run.exited).code).toBe(code);
    expect(run.stdout).toContain(`version 2.0 ${outcome}`);
    expect(run.stdout).not.toContain('deployed');
  });

  test('exits 78 under a freeze', async () => {
    await t.api.send('PUT', `/v1/freezes/${t.project}`, { project: t.project, reason: 'stocktaking' });
    expect(await t.run(DEPLOY).exited).toMatchObject({
      code: 78,
      stdout: '',
      stderr: expect.stringContaining('stocktaking'),
    });
  });

  test('exits 79 when outdated, or 0 if it asked to', async () => {
    await t.api.deploy(t.project, { sequence: 5 });
    expect(await t.run(DEPLOY, ['--sequence', '4']).exited).toMatchObject({ code: 79, stdout: '' });
    expect(await t.run(DEPLOY, ['--sequence', '4', '--skip-outdated']).exited).toMatchObject({
      code: 0,
      stdout: '',
    });
  });
});

describe('a waiter', () => {
  test('shows its place, and deploys as soon as it is its turn', async () => {
    // With this lease, the next heartbeat comes after the test's time limit.
    const holder = await t.api.claim(t.project);
    const run = t.run(DEPLOY, ['--on-conflict', 'queue', '--lease', '1h']);
    await run.says(/place 1 in the queue/);
    expect(run.stdout).toBe('');
    await t.api.complete(holder);
    expect(await run.exited).toMatchObject({ code: 0, stdout: 'deployed\n' });
  });

  test('waits out its debounce', async () => {
    const { code } = await t.run(DEPLOY, ['--on-conflict', 'latest', '--debounce', '1']).exited;
    const { notBefore, startedAt } = await t.latest();
    expect(code).toBe(0);
    expect(Date.parse(startedAt)).toBeGreaterThanOrEqual(Date.parse(notBefore));
  });

  test.each([
    ['is interrupted', [], 130, 'cancelled', (run: any) => run.stop('SIGINT')],
    ['times out', ['--wait-timeout', '1'], 75, 'cancelled', () => {}],
    ['is cancelled', [], 80, 'cancelled', (_: any, deployment: any) => t.api.cancel({ deployment })],
    ['is superseded', [], 79, 'superseded', () => t.api.claim(t.project, { onConflict: 'latest' })],
  ])('that %s leaves the queue without deploying', async (_, options, code, status, act) => {
    await t.api.claim(t.project);
    const run = t.run(DEPLOY, ['--on-conflict', 'latest', ...options]);
    await run.says(/in the queue/);
    const deployment = await t.latest();
    await act(run, deployment);
    expect(await run.exited).toMatchObject({ code, stdout: '' });
    expect((await t.api.deployment({ deployment })).status).toBe(status);
  });
});

describe('a lost answer', () => {
  test.each(['/publish', '/complete'])(
    'to %s is asked for again, and one deployment runs once',
    async (route) => {
      const proxy = await t.proxy();
      const dropped = proxy.dropReply(route);
      expect(await t.run(DEPLOY, [], { SHIPLOCK_URL: proxy.url }).exited).toMatchObject({
        code: 0,
        stdout: 'deployed\n',
      });
      await dropped;
      expect(await t.api.audit(t.project, { type: 'PublishRequested' })).toHaveLength(1);
      expect((await t.latest()).status).toBe('succeeded');
    },
  );

  test('and an interrupt together leave no claim', async () => {
    const proxy = await t.proxy();
    const dropped = proxy.dropReply('/publish');
    const run = t.run('sleep 20; echo deployed', [], { SHIPLOCK_URL: proxy.url });
    await dropped;
    expect(await run.stop('SIGINT')).toMatchObject({ code: 130, stdout: '' });
    await until(async () => (await t.latest()).status === 'cancelled');
  });
});
