import { bodyOf } from '../support/api.js';
import { useManualClockServer } from './run-fixture.js';

const t = useManualClockServer();
const DEPLOY = 'echo deployed $SHIPLOCK_VERSION';
const freeze = async (more: object = {}) =>
  bodyOf(
    await t.api.send('PUT', `/v1/freezes/${t.project}`, {
      project: t.project,
      reason: 'stocktaking',
      ...more,
    }),
  );

async function deployTwoVersions() {
  await t.api.deploy(t.project, { version: 'v1' });
  await t.api.deploy(t.project, { version: 'v2' });
}

describe('--wait-for-freeze', () => {
  test('deploys when the freeze is over', async () => {
    await freeze({ until: t.clock.iso(60) });
    const run = t.run(DEPLOY, ['--wait-for-freeze', '--version', 'v1']);
    await run.says(/waiting for a freeze to end.*stocktaking/);
    t.clock.advance(61);
    expect(await run.exited).toMatchObject({ code: 0, stdout: 'deployed v1\n' });
  });

  test('rolls back when the freeze comes to allow that', async () => {
    await deployTwoVersions();
    await freeze();
    const run = t.run(DEPLOY, ['--wait-for-freeze', '--rollback']);
    await run.says(/waiting for a freeze/);
    await freeze({ allowRollbacks: true });
    expect(await run.exited).toMatchObject({ code: 0, stdout: 'deployed v1\n' });
  });

  test('exits 78 at --wait-timeout, having asked only once', async () => {
    await freeze();
    const exit = await t.run(DEPLOY, ['--wait-for-freeze', '--wait-timeout', '1']).exited;
    expect(exit).toMatchObject({ code: 78, stdout: '' });
    expect(await t.api.audit(t.project, { type: 'PublishRejected' })).toHaveLength(1);
  });

  test('ends at a signal', async () => {
    await freeze();
    const run = t.run(DEPLOY, ['--wait-for-freeze']);
    await run.says(/waiting for a freeze/);
    expect(await run.stop('SIGINT')).toMatchObject({ code: 130, stdout: '' });
  });

  test('does not undo a rollback that came while it waited', async () => {
    await deployTwoVersions();
    await freeze({ allowRollbacks: true });
    const run = t.run(DEPLOY, ['--wait-for-freeze']);
    await run.says(/waiting for a freeze/);
    await t.api.complete(bodyOf(await t.api.rollback(t.project)));
    await t.api.send('DELETE', `/v1/freezes/${t.project}`);
    expect(await run.exited).toMatchObject({
      code: 79,
      stdout: '',
      stderr: expect.stringContaining('rollback to v1'),
    });
  });
});

test('a waiter says when a freeze is what it waits for', async () => {
  await t.api.claim(t.project);
  const run = t.run(DEPLOY, ['--on-conflict', 'queue', '--lease', '5']);
  await run.says(/place 1 in the queue, waiting for its turn/);
  await freeze();
  await run.says(/place 1 in the queue.*freeze/);
  expect((await run.stop()).stdout).toBe('');
});
