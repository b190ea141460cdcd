import { LIMITS } from '../../src/contract/index.js';
import { deploymentPath, environmentPath, newProject } from '../support/api.js';
import { violationsIn } from '../support/log.js';
import { useReplicas } from '../support/replica.js';

const cluster = useReplicas();
const send = (requests, api = cluster.api) => api.send('POST', '/v1/batch', { requests });
const answersTo = async (requests, api?) => (await send(requests, api)).body.answers;
const publish = (project, body = {}, more = {}) => ({
  method: 'POST',
  path: `${environmentPath(project)}/publish`,
  body,
  ...more,
});
const act = ({ deployment }, verb, body) => ({
  method: 'POST',
  path: `${deploymentPath(deployment)}/${verb}`,
  body,
});

test('entries are answered in order, each with its own request id, and only one wins a claim', async () => {
  const [project, other] = [newProject(), newProject()];
  const answers = await answersTo([
    publish(project),
    publish(project),
    publish(project, { onConflict: 'queue' }),
    publish(other),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([201, 409, 202, 201]);
  const requestIds = answers.slice(0, 3).map(({ body }) => body.requestId ?? body.deployment.requestId);
  expect(
    (await cluster.api.audit(project, { type: 'PublishRequested' })).map((item) => item.requestId),
  ).toEqual(requestIds);
  expect(new Set(requestIds).size).toBe(3);
  expect(await violationsIn(cluster.storeOf())).toEqual([]);
});

test('an entry gets what it would have got alone, and costs the others nothing', async () => {
  const project = newProject('team');
  const ci = await cluster.api.withToken('deployer', { projects: ['team-*'] });
  const claim = await ci.claim(project);
  const faulty = [
    publish('elsewhere'),
    publish(project, { versoin: 'v1' }),
    publish(project, null),
    publish(project, { override: 'urgent' }),
    publish(project, { version: 'x'.repeat(LIMITS.bodyBytes) }),
    { ...publish(project), path: `${environmentPath(project)}/publish?wait=1` },
    publish('a b'),
    { ...publish(project), path: '/v1/projects/team-100%/environments/staging/publish' },
    act(claim, 'force-release', { reason: 'stuck' }),
    act(claim, 'heartbeat', { claimToken: 'wrong' }),
  ];
  const answers = await answersTo(
    [...faulty, act(claim, 'complete', { claimToken: claim.claimToken, outcome: 'succeeded' })],
    ci,
  );
  expect(answers.pop()).toMatchObject({ status: 200, body: { deployment: { status: 'succeeded' } } });
  for (const [index, { path, body }] of faulty.entries()) {
    const alone = await ci.send('POST', path, JSON.stringify(body));
    expect(answers[index]).toMatchObject({ status: alone.status, body: { code: alone.body.code } });
    expect(answers[index].body.field).toBe(alone.body.field);
    expect(alone.status).toBeGreaterThanOrEqual(400);
  }
});

test('an entry of the wrong shape is refused by itself, and a heartbeat beside it counts', async () => {
  const claim = await cluster.api.claim(newProject());
  const answers = await answersTo([
    publish(newProject(), {}, { idempotencyKey: null }),
    publish(newProject(), {}, { headers: {} }),
    { method: 'POST' },
    null,
    act(claim, 'heartbeat', { claimToken: claim.claimToken }),
  ]);
  expect(answers.map(({ status, body }) => [status, body.field])).toEqual([
    [400, 'idempotencyKey'],
    [400, 'headers'],
    [400, 'path'],
    [400, 'entry'],
    [200, undefined],
  ]);
});

test('a body that is nested too deeply to be measured is a bad request', async () => {
  const metadata = `{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`;
  const batch = JSON.stringify({ requests: [publish(newProject(), { metadata: 0 })] });
  const { body } = await cluster.api.send('POST', '/v1/batch', batch.replace(':0}', `:${metadata}}`));
  // Newer versions of Node can write it out, and then find it too large.
  expect([400, 413]).toContain(body.answers[0].status);
});

test('an idempotency key is the same key inside a batch and outside', async () => {
  const project = newProject();
  const first = await cluster.api.claim(project, { key: 'job-1' });
  const [repeat, empty] = await answersTo([
    publish(project, {}, { idempotencyKey: ' job-1 ' }),
    publish(project, {}, { idempotencyKey: ' ' }),
  ]);
  expect(repeat.body).toMatchObject({
    claimToken: first.claimToken,
    deployment: { id: first.deployment.id },
  });
  expect(empty.body).toMatchObject({ status: 400, field: 'Idempotency-Key' });
});

test('a token that has expired can finish its deployment in a batch, and start nothing', async () => {
  const shortLived = await cluster.api.withToken('deployer', { expiresAt: cluster.clock.iso(60) });
  const claim = await shortLived.claim(newProject());
  cluster.clock.advance(60);
  const answers = await answersTo(
    [act(claim, 'heartbeat', { claimToken: claim.claimToken }), publish(newProject())],
    shortLived,
  );
  expect(answers.map(({ status }) => status)).toEqual([200, 401]);
});

test('only deployment commands can be entries', async () => {
  const others = [
    { method: 'POST', path: '/v1/tokens', body: { name: 'sly', role: 'admin' } },
    { method: 'POST', path: '/v1/batch', body: { requests: [] } },
    { method: 'GET', path: environmentPath('shop') },
    { method: 'constructor', path: '%' },
  ];
  expect((await answersTo(others)).map(({ body }) => body.code)).toEqual(Array(4).fill('not_found'));
});

test('a batch past its limits is refused whole', async () => {
  const project = newProject();
  expect((await send(Array(LIMITS.batchRequests + 1).fill(publish(project)))).body).toMatchObject({
    status: 400,
    field: 'requests',
  });
  const large = publish(project, { metadata: { text: 'x'.repeat(16_000) } });
  expect((await send(Array(17).fill(large))).body).toMatchObject({
    status: 413,
    detail: expect.stringContaining('256 KiB'),
  });
  expect(await cluster.api.audit(project)).toEqual([]);
});

test('entries are counted under their own routes', async () => {
  const count = async () =>
    Number(
      /requests_total\{route="start",status="404"\} (\d+)/.exec(
        (await cluster.api.get('/metrics')).body,
      )?.[1] ?? 0,
    );
  const before = await count();
  await send(
    Array(3).fill(act({ deployment: { project: 'shop', id: 'dep_none' } }, 'start', { holder: 'worker' })),
  );
  expect(await count()).toBe(before + 3);
});
