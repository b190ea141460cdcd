import { until } from '../support/until.js';
import { useServer } from './fixture.js';

const t = useServer();
const status = async (...args: string[]) => (await t.cli(['status', t.project, ...args])).stdout;

describe('status', () => {
  test('gives the version, error, last progress and run of a failed deploy, and the way back', async () => {
    await t.api.deploy(t.project, { version: 'v1' });
    await t.api.deploy(t.project, { version: 'v2' });
    const claim = await t.api.claim(t.project, {
      version: 'v3',
      actor: 'ana',
      runUrl: 'https://ci.example.com/3',
    });
    await t.api.heartbeat(claim, 'uploading');
    await t.api.complete(claim, 'failed', { error: 'disk full' });
    await t.api.deploy(t.project, { kind: 'task' });

    const text = await status();
    expect(text).toMatch(/live +version v2[^]*uncertain +deployment dep_\w+ failed after it had started/);
    expect(text).toMatch(
      /failed +version v3 by ana.*\n +disk full\n +last progress: uploading\n +https:\/\/ci.example.com\/3/,
    );
    expect(text).toMatch(
      new RegExp(`would go to version v2\n +shiplock run ${t.project} -e production --to v2 --rollback -- `),
    );
  });

  test('suggests `rollback` only where something would run it', async () => {
    await t.api.deploy(t.project, { version: 'v1' });
    await t.api.deploy(t.project, { version: 'v2' });
    expect(await status()).not.toContain('shiplock rollback');
    await t.api.send('POST', '/v1/workers', { holder: 'w', project: t.project, busy: false });
    expect(await status()).toMatch(/a worker is ready[^]*shiplock rollback \S+ -e production --to v1\n/);
  });

  test('says what must end before a rollback can pass', async () => {
    await t.api.deploy(t.project, { version: 'v1' });
    const claim = await t.api.claim(t.project, { version: 'v2', leaseSeconds: 1, holdOnAbandon: true });
    await until(async () => (await t.latest()).status === 'abandoned');
    const freeze = (allowRollbacks: boolean) =>
      t.api.send('PUT', `/v1/freezes/${t.project}`, { project: t.project, reason: 'down', allowRollbacks });
    await freeze(false);
    const text = await status();
    expect(text).toContain(`then: shiplock force-release ${t.project} ${claim.deployment.id} --reason`);
    expect(text).toContain(`first set the freeze ${t.project} again with --allow-rollbacks`);
    await freeze(true);
    expect(await status()).not.toContain('first set the freeze');
  });

  test('shows a failed task until something succeeds, and not before it failed', async () => {
    const task = await t.api.claim(t.project, { kind: 'task', version: 'migrate' });
    await t.api.heartbeat(task);
    await t.api.complete(task, 'failed', { error: 'lock timeout' });
    expect(await status()).toMatch(/failed +the task migrate.*\n +lock timeout/);
    expect(await status('--at', task.deployment.requestedAt)).not.toContain('lock timeout');
    await t.api.deploy(t.project);
    expect(await status()).not.toContain('lock timeout');
  });

  test('says who cancelled a deploy that had started', async () => {
    const claim = await t.api.claim(t.project, { version: 'v1' });
    await t.api.cancel(claim, 'wrong branch');
    await t.api.complete(claim, 'cancelled', { error: 'It was asked to stop: wrong branch' });
    expect((await status()).match(/wrong branch/g)).toHaveLength(1);
    expect(await status()).toMatch(
      /was cancelled after it had started[^]*wrong branch\n +stopped by admin\n/,
    );
    expect(await t.cli(['watch', t.project])).toMatchObject({
      code: 80,
      stdout: expect.stringContaining('may have changed what is live'),
    });
  });

  test('says what each deployment waits for', async () => {
    await t.api.claim(t.project, { runBy: 'orchestrator' });
    await t.api.claim(t.project, { onConflict: 'queue' });
    expect(await status()).toMatch(
      /waiting for an orchestrator \(no worker is connected\)[^]*waiting for its turn/,
    );
    await t.api.send('POST', '/v1/workers', { holder: 'w', project: t.project, busy: true });
    await t.api.send('PUT', `/v1/freezes/${t.project}`, { project: t.project, reason: 'stocktaking' });
    expect(await status()).toMatch(
      /waiting for an orchestrator \(every worker is busy\)[^]*waiting for a freeze, a hold or a pause to end/,
    );
    expect(await status('-e', '*')).toContain('every worker is busy');
  });
});

describe('an intervention', () => {
  test('that is in time says that the deploy may still finish', async () => {
    await t.api.claim(t.project);
    expect(await t.cli(['cancel', t.project])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('may still finish'),
    });
  });

  test.each([
    ['succeeded', 1],
    ['failed', 0],
  ])('after the deploy has %s says that it came too late', async (outcome, code) => {
    const claim = await t.api.claim(t.project, { version: 'v1' });
    await t.api.complete(claim, outcome);
    const { id } = claim.deployment;
    const tooLate = expect.stringMatching(new RegExp(`Too late.*version v1 ${outcome}`));
    const [named, json, unnamed, release] = await Promise.all([
      t.cli(['cancel', t.project, id]),
      t.cli(['cancel', t.project, id, '--json']),
      t.cli(['cancel', t.project]),
      t.cli(['force-release', t.project, id, '--reason', 'stuck']),
    ]);
    expect(named).toMatchObject({ code, stdout: tooLate });
    expect(JSON.parse(json.stdout)).toMatchObject({ tooLate: true, deployment: { status: outcome } });
    expect(unnamed).toMatchObject({ code: 66, stderr: expect.stringContaining(`version v1 ${outcome}`) });
    expect(release).toMatchObject({ code: 76, stderr: tooLate });
  });

  test("that follows someone else's release says that it came too late", async () => {
    const { id } = (await t.api.claim(t.project)).deployment;
    const release = async (reason: string) =>
      (await t.cli(['force-release', t.project, id, '--reason', reason])).stdout;
    expect(await release('stuck')).toContain('no longer held');
    expect(await release('still stuck')).toContain('Too late');
  });
});

test("explain takes a deployment's id, within the token's scope", async () => {
  const claim = await t.api.claim(t.project, { version: 'v1' });
  await t.api.complete(claim, 'failed', { error: 'disk full' });
  const { id, requestId } = claim.deployment;
  expect((await t.cli(['explain', id])).stdout).toMatch(new RegExp(`${requestId}[^]*failed \\(disk full\\)`));
  const { token } = await t.api.withToken('viewer', { projects: ['elsewhere'] });
  expect(await t.cli(['explain', id], { SHIPLOCK_TOKEN: token! })).toMatchObject({
    code: 66,
    stdout: '',
    stderr: `shiplock: The log has no deployment ${id} that this token may see.\n`,
  });
});
