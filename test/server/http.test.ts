import { ClaimAnswer, Problem } from '../../src/contract/index.js';
import { environmentPath, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';

const cluster = useReplicas();

describe('bad input', () => {
  const nested = JSON.parse('{"a":'.repeat(20) + '1' + '}'.repeat(20));
  test.each([
    ['{"version": ', 400, /not valid JSON/],
    ['[]', 400, /^body: .*object/],
    ['null', 400, /^body: .*object/],
    [{ verison: 'v1' }, 400, /^verison: is not a known field/],
    [{ version: 7 }, 400, /^version: .*string/],
    [{ version: 'v'.repeat(257) }, 400, /^version: must be at most 256/],
    [{ slug: 'my shop' }, 400, /^slug: may hold only/],
    [{ leaseSeconds: 0 }, 400, /^leaseSeconds: must be a whole number from 1 to 3600/],
    [{ onConflict: 'wait' }, 400, /^onConflict: .*"queue"/],
    [{ debounceSeconds: 5 }, 400, /^debounceSeconds: needs onConflict/],
    [{ startTimeoutSeconds: 5 }, 400, /^startTimeoutSeconds: needs runBy/],
    [{ metadata: nested }, 400, /^metadata: must be nested at most/],
    [{ metadata: { log: 'x'.repeat(20_000) } }, 400, /^metadata: must be at most/],
    [{ metadata: { log: 'x'.repeat(66_000) } }, 413, /larger than 64 KiB/],
  ])('%#: is refused with its cause, and appends nothing', async (body, status, detail) => {
    const project = newProject();
    const answer = await cluster.api.send('POST', `${environmentPath(project)}/publish`, body);
    expect(answer.headers.get('content-type')).toMatch(/^application\/problem\+json/);
    expect(Problem.parse(answer.body)).toMatchObject({
      status,
      detail: expect.stringMatching(detail),
      requestId: answer.headers.get('x-request-id'),
    });
    expect(await cluster.api.audit(project)).toEqual([]);
  });

  test.each([
    ['/v1/batch', 256],
    ['/v1/policies', 400],
    ['/v1/projects/shop/deployments/dep_1/log', 512],
  ])("a body too large for %s is told that route's own limit", async (path, kib) => {
    // Without a socket, since the server hangs up on such a body while it is being sent.
    const answer = await cluster.replicas[0].app.inject({
      method: 'POST',
      url: path,
      payload: 'x'.repeat(kib * 1024 + 1),
    });
    expect(answer.json()).toMatchObject({ status: 413, detail: `The body is larger than ${kib} KiB.` });
  });

  test.each(['my shop', ' ', '-shop', 'café', 'a\0b', 'a,b', 'x'.repeat(129)])(
    'the project name %j is refused',
    async (name) => {
      expect((await cluster.api.publish(name)).body).toMatchObject({ status: 400, field: 'project' });
    },
  );

  test.each([
    ['/v1/audit?limit=0', 'limit'],
    ['/v1/audit?type=Nope', 'type.0'],
    ['/v1/audit?cursor=abc', 'cursor'],
    ['/v1/environments?cursor=a', 'cursor'],
    ['/v1/deployments?since=yesterday', 'since'],
    ['/v1/deployments?projct=shop', 'projct'],
    ['/v1/whoami?token=x', 'token'],
  ])('%s is refused', async (path, field) => {
    expect((await cluster.api.get(path)).body).toMatchObject({ status: 400, field });
  });

  test('an empty idempotency key, an unknown route and a broken path are problems too', async () => {
    expect(
      (await cluster.api.send('POST', `${environmentPath('shop')}/publish`, {}, { 'idempotency-key': '' }))
        .body.field,
    ).toBe('Idempotency-Key');
    expect((await cluster.api.get('/v1/nothing')).body.code).toBe('not_found');
    expect((await cluster.api.get('/v1/projects/%zz/environments/x')).body.code).toBe('invalid_request');
  });
});

test.each([
  ['no body', undefined, {}],
  [
    "curl's default content type",
    '{"version":"v1"}',
    { 'content-type': 'application/x-www-form-urlencoded' },
  ],
  ['a byte-order mark', '\uFEFF{"version":"v1"}\r\n', {}],
])('a publish with %s is taken', async (_, body, headers) => {
  const answer = await cluster.api.send('POST', `${environmentPath(newProject())}/publish`, body, headers);
  expect(ClaimAnswer.parse(answer.body).deployment.version).toBe(body ? 'v1' : null);
});

test('no accepted text fails an append or stops a view', async () => {
  const { api } = cluster;
  const project = newProject();
  const nasty = 'nul\0 half\ud83d \u001b[31mred\n"quote" \\ {a,b} NULL 🚢';
  const cleaned = nasty.replace('\0', '\uFFFD').replace('\ud83d ', '\uFFFD ');
  const claim = await api.claim(project, { version: nasty, actor: nasty, metadata: { [nasty]: [nasty] } });
  await api.heartbeat(claim, nasty);
  await api.complete(claim, 'failed', { error: nasty, url: nasty });
  expect(await api.deployment(claim)).toMatchObject({
    version: cleaned,
    progress: cleaned,
    error: cleaned,
    metadata: { [nasty]: [nasty] },
  });
  expect(await api.audit(project, { actor: nasty.toWellFormed() })).toHaveLength(3);
});

test('an over-long error keeps its start and its end', async () => {
  const claim = await cluster.api.claim(newProject());
  const { error } = (
    await cluster.api.complete(claim, 'failed', { error: `start ${'🚢'.repeat(10_000)} the cause` })
  ).body.deployment;
  expect(error).toMatch(/^start .*\[…\].* the cause$/);
  expect(error.length).toBeLessThanOrEqual(4000);
  expect(error.isWellFormed()).toBe(true);
});

test('health and the API description need no token, and every reference in it resolves', async () => {
  const anonymous = cluster.api.as(null);
  for (const path of ['/healthz', '/readyz', '/docs', '/docs/swagger-ui-bundle.js'])
    expect([path, (await anonymous.get(path)).status]).toEqual([path, 200]);
  const document = (await anonymous.get('/openapi.json')).body;
  const referred = [...JSON.stringify(document).matchAll(/"\$ref":"([^"]+)"/g)].map(([, target]) =>
    target.replace('#/components/schemas/', ''),
  );
  expect(Object.keys(document.components.schemas)).toEqual(expect.arrayContaining(['Problem', ...referred]));
  const publish = document.paths['/v1/projects/{project}/environments/{environment}/publish'].post;
  expect(Object.keys(publish.requestBody.content['application/json'].schema.properties)).toContain(
    'onConflict',
  );
});
