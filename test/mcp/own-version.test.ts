import { useAgent } from './agent.js';

const mcp = useAgent();
const { t, call } = mcp;
const wait = ({ deployment }: any, more: object = {}) =>
  call('wait_for_deployment', { deploymentId: deployment.id, ...more });

describe('an agent that lost with v9', () => {
  test.each([
    ['task', 'v9', 'succeeded', 'publish_again'],
    ['task', 'v9', 'failed', 'publish_again'],
    ['destroy', 'v9', 'succeeded', 'ask_user'],
    ['deploy', 'v8', 'succeeded', 'publish_again'],
    ['deploy', 'v8', 'failed', 'publish_again'],
    ['deploy', 'v8', 'cancelled', 'publish_again'],
    ['deploy', undefined, 'failed', 'publish_again'],
  ])(
    'to a %s of %s that %s learns that its version did not go out',
    async (kind, version, outcome, nextAction) => {
      const other = await t.api.claim(t.project, { kind, version });
      const loss = await call('publish', { version: 'v9' });
      expect(loss).toMatchObject({ result: 'in_progress', sameVersion: false, published: false });
      expect(loss.text).not.toContain('no need');
      expect(await wait(loss, { timeoutSeconds: 0 })).toMatchObject({ nextAction: 'wait', published: false });

      await t.api.complete(other, outcome);
      const ending = await wait(loss);
      expect(ending).toMatchObject({ isError: false, result: 'not_published', nextAction, published: false });
      expect(ending.text).toContain('Your version did not go out');
      expect(ending.text).not.toMatch(/succeeded|failed/);
    },
  );

  test.each([
    ['succeeded', 'none', true],
    ['failed', 'investigate', false],
    ['cancelled', 'ask_user', false],
  ])('to a deploy of v9 that %s takes that result as its own', async (result, nextAction, published) => {
    const other = await t.api.claim(t.project, { version: 'v9' });
    const loss = await call('publish', { version: 'v9' });
    await t.api.complete(other, result);
    expect(await wait(loss)).toMatchObject({ result, nextAction, published });
  });

  test('to a deploy of v9 that is being stopped is not told to rely on it', async () => {
    await t.api.cancel(await t.api.claim(t.project, { version: 'v9' }));
    const { text } = await call('publish', { version: 'v9' });
    expect(text).toContain('was asked to stop');
    expect(text).not.toContain('no need');
  });

  test('to a deploy with no version is not told either way', async () => {
    const other = await t.api.claim(t.project);
    const loss = await call('publish', { version: 'v9' });
    await t.api.complete(other);
    const ending = await wait(loss);
    expect(ending).toMatchObject({ result: 'not_published', nextAction: 'publish_again' });
    expect(ending).not.toHaveProperty('published');
  });

  test('to a rollback is not sent to undo it', async () => {
    await t.api.deploy(t.project, { version: 'v8' });
    await t.api.deploy(t.project, { version: 'v9' });
    const rollback = (await t.api.rollback(t.project)).body;
    const loss = await call('publish', { version: 'v9' });
    await t.api.complete(rollback);
    expect(await wait(loss)).toMatchObject({ result: 'not_published', nextAction: 'ask_user' });
  });

  test('to a deploy that is then rolled back is not sent to undo that', async () => {
    await t.api.deploy(t.project, { version: 'v7' });
    const other = await t.api.claim(t.project, { version: 'v8' });
    const loss = await call('publish', { version: 'v9' });
    const rollback = (await t.api.rollback(t.project, { onConflict: 'cancel' })).body;
    await t.api.complete(other, 'cancelled');
    expect(await wait(loss)).toMatchObject({ result: 'not_published', nextAction: 'ask_user' });
    await t.api.complete(rollback);
    expect(await wait(loss)).toMatchObject({ result: 'not_published', nextAction: 'ask_user' });
  });

  test('follows the waiter that has v9, and then need not publish', async () => {
    const other = await t.api.claim(t.project, { version: 'v8' });
    const waiter = await t.api.claim(t.project, { version: 'v9', onConflict: 'queue' });
    const loss = await call('publish', { version: 'v9' });
    await t.api.complete(other);
    expect(await wait(loss)).toMatchObject({
      nextAction: 'wait',
      published: false,
      text: expect.stringContaining(waiter.deployment.id),
    });
    await t.api.complete(waiter);
    expect(await wait(waiter)).toMatchObject({ result: 'succeeded', published: true });
    expect(await wait(loss)).toMatchObject({ result: 'live', nextAction: 'none', published: true });
  });
});

test.each([
  ['v9', 'wait'],
  ['v10', 'ask_user'],
])('a publish of v9 that %s replaced is to %s', async (version, nextAction) => {
  await t.api.claim(t.project, { version: 'v8' });
  const own = await call('publish', { version: 'v9', onConflict: 'latest' });
  await t.api.claim(t.project, { version, onConflict: 'latest' });
  expect(await wait(own)).toMatchObject({ nextAction, published: false });
});

test('a deployment that the agent found elsewhere is judged only by the version it gives', async () => {
  const other = await t.api.claim(t.project, { version: 'v8' });
  await t.api.complete(other, 'failed');
  const unjudged = await wait(other);
  expect(unjudged).toMatchObject({ result: 'failed', nextAction: 'ask_user' });
  expect(unjudged).not.toHaveProperty('published');
  expect(await wait(other, { version: 'v9' })).toMatchObject({ nextAction: 'publish_again' });
  expect(await wait(other, { version: 'v8' })).toMatchObject({ nextAction: 'investigate' });
});

test('a success that has been replaced says so', async () => {
  const own = await call('publish', { version: 'v9' });
  await t.api.complete((await t.api.start(own)).body);
  expect((await wait(own)).text).not.toContain('later deployment');
  await t.api.deploy(t.project, { version: 'v10' });
  expect((await wait(own)).text).toContain('later deployment');
});

test('with no worker, the agent is sent to the user; with a busy one, it waits', async () => {
  const own = await call('publish', { version: 'v9' });
  expect(own.text).toContain('No worker');
  expect(await wait(own, { timeoutSeconds: 1 })).toMatchObject({
    nextAction: 'ask_user',
    published: false,
    text: expect.stringContaining('No worker'),
  });
  await t.api.send('POST', '/v1/workers', { holder: 'w', project: t.project, busy: true });
  expect(await wait(own, { timeoutSeconds: 1 })).toMatchObject({
    nextAction: 'wait',
    text: expect.stringContaining('busy worker'),
  });
});

test('check_status says whether a version is live, but not while that is uncertain', async () => {
  await t.api.deploy(t.project, { version: 'v9' });
  expect((await call('check_status', { version: 'v9' })).published).toBe(true);
  expect((await call('check_status', { version: 'v8' })).published).toBe(false);
  await t.api.complete(await t.api.claim(t.project, { version: 'v10' }), 'failed');
  const status = await call('check_status', { version: 'v9' });
  expect(status.text).toContain('uncertain');
  expect(status).not.toHaveProperty('published');
});
