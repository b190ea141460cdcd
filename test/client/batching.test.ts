import { fetchTransport, Shiplock, type Transport } from '../../src/client/index.js';
import { holdAppend } from '../server/holding.js';
import { ADMIN_TOKEN, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';

const cluster = useReplicas();

/** A client that notes the last part of each path that it sends. `onBatch` can stand in for the server's answer to one. */
function client(onBatch: (send: () => ReturnType<Transport>) => ReturnType<Transport> = (send) => send()) {
  const sent: string[] = [];
  const transport: Transport = (request) => {
    sent.push(request.url.pathname.split('/').at(-1)!);
    return sent.at(-1) === 'batch' ? onBatch(() => fetchTransport(request)) : fetchTransport(request);
  };
  const shiplock = new Shiplock({ url: cluster.api.url, token: ADMIN_TOKEN, transport });
  const publish = (project = newProject(), body = {}, options = {}) =>
    shiplock.publish(project, 'production', body, options);
  return { shiplock, publish, sent };
}

test('a lone call goes to its own route, and calls made together share requests', async () => {
  const { publish, sent } = client();
  await publish();
  const results = await Promise.all(Array.from({ length: 40 }, () => publish()));
  expect(results.map(({ granted }) => granted)).toEqual(Array(40).fill(true));
  expect(sent).toEqual(['publish', 'batch', 'batch']);
});

test('each call of a batch has its own outcome', async () => {
  const { publish } = client();
  const project = newProject();
  const aborted = AbortSignal.abort(new Error('not wanted'));
  expect(
    await Promise.allSettled([
      publish(project),
      publish(project),
      publish(project, { leaseSeconds: 1e9 }),
      publish(project, { metadata: { big: 1n } }),
      publish(project, {}, { signal: aborted }),
    ]),
  ).toMatchObject([
    { value: { granted: true } },
    { value: { inProgress: true } },
    { reason: { code: 'invalid_request' } },
    { reason: { message: expect.stringContaining('BigInt') } },
    { reason: { message: 'not wanted' } },
  ]);
  expect(await cluster.api.audit(project, { type: 'PublishRequested' })).toHaveLength(2);
});

test('a body is sent as it was at the call', async () => {
  const { publish } = client();
  const body = { version: '' };
  const results = await Promise.all(
    ['v1', 'v2'].map((version) => publish(newProject(), Object.assign(body, { version }))),
  );
  expect(results.map(({ deployment }) => deployment.version)).toEqual(['v1', 'v2']);
});

test('large calls are spread over batches that the server takes', async () => {
  const { publish, sent } = client();
  const metadata = { text: 'é'.repeat(8000) };
  await Promise.all(Array.from({ length: 20 }, () => publish(newProject(), { metadata })));
  expect(new Set(sent)).toEqual(new Set(['batch']));
});

test('a batch whose answer is lost makes no second deployment', async () => {
  let isLost = true;
  const { publish } = client(async (send) => {
    const answer = await send();
    if (!isLost) return answer;
    isLost = false;
    throw new Error('reset');
  });
  const projects = [newProject(), newProject()];
  const results = await Promise.all(projects.map((project) => publish(project, { onConflict: 'queue' })));
  expect(results.map(({ granted }) => granted)).toEqual([true, true]);
  expect(await cluster.api.audit(projects[0]!, { type: 'PublishRequested' })).toHaveLength(1);
});

test('a server or a gateway that takes no batches is not asked again at once', async () => {
  const { publish, sent } = client(async () => ({ status: 404, body: (async function* () {})() }));
  for (let round = 0; round < 2; round++) await Promise.all([publish(), publish()]);
  expect(sent).toEqual(['batch', 'publish', 'publish', 'publish', 'publish']);
});

test('a short lease never waits for a slow neighbour', async () => {
  const { shiplock, publish } = client();
  const slow = newProject();
  const { deployment, claimToken }: any = await publish(newProject(), { leaseSeconds: 2 });
  const held = holdAppend(cluster.storeOf(), 'PublishRequested', slow);
  const slowPublish = publish(slow);
  expect((await shiplock.heartbeat(deployment, { claimToken })).granted).toBe(true);
  held.release();
  expect((await slowPublish).granted).toBe(true);
});
