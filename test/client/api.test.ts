import { type FeedMessage, Shiplock } from '../../src/client/index.js';
import { routes } from '../../src/contract/index.js';
import { useServer } from '../cli/fixture.js';
import { ADMIN_TOKEN } from '../support/api.js';

const t = useServer();
const connect = (url = t.server.url) => new Shiplock({ url, token: ADMIN_TOKEN });

test('every route has a method', () => {
  // The SDK leaves routes that stream a file to `stream`, and makes batches by itself.
  const named = Object.entries(routes).filter(
    ([name, route]) => name === 'events' || !('streams' in route || name === 'batch'),
  );
  expect(named.map(([name]) => name).filter((name) => !(name in connect()))).toEqual([]);
});

test('"in progress" is a result, and other refusals are errors with the problem', async () => {
  const project = `${t.project}/shop`;
  const winner = await connect().publish(project, 'production', { version: '1' });
  expect(winner).toMatchObject({ inProgress: false, granted: true, deployment: { project } });
  expect(await connect().publish(project, 'production', { version: '1' })).toMatchObject({
    inProgress: true,
    granted: false,
    sameVersion: true,
    deployment: { id: winner.deployment.id },
  });
  await expect(connect().publish(project, 'production', { leaseSeconds: 0 })).rejects.toMatchObject({
    code: 'invalid_request',
    problem: { field: 'leaseSeconds' },
  });
  await expect(connect().getEnvironment('..', 'production')).rejects.toMatchObject({
    code: 'invalid_request',
  });
});

test('the feed says when it is connected, and resumes with no gap and no repeat', async () => {
  const proxy = await t.proxy();
  const feed = connect(proxy.url).events({ project: t.project, type: ['PublishRequested'] });
  t.cleanUp(() => feed.return(undefined));
  async function next() {
    const message = (await feed.next()).value as FeedMessage;
    return message.type === 'event' ? message.event.data.version : message.type;
  }
  async function missed(version: string) {
    proxy.cut();
    expect(await next()).toBe('disconnected');
    await t.api.publish(t.project, { version });
    proxy.restore();
    expect([await next(), await next()]).toEqual(['connected', version]);
  }

  await t.api.publish(t.project, { version: 'before' });
  expect(await next()).toBe('connected');
  await missed('before any event');
  await missed('after an event');
});

describe('withClaim', () => {
  test('reports a success whose URL is an object', async () => {
    const result = await connect().withClaim(t.project, 'production', {}, async (claim) => {
      claim.url = new URL('https://shop.example.com/') as any;
    });
    expect(result.deployment).toMatchObject({ status: 'succeeded', url: 'https://shop.example.com/' });
  });

  test('reports a success with its progress and URL', async () => {
    const result = await connect().withClaim(t.project, 'production', {}, async (claim) => {
      await claim.progress('uploading');
      claim.url = 'https://shop.example.com';
      return 42;
    });
    expect(result).toMatchObject({
      outcome: 'succeeded',
      value: 42,
      deployment: { status: 'succeeded', progress: 'uploading', url: 'https://shop.example.com' },
    });
  });

  test('reports a failure, however long its message, and throws it on', async () => {
    const error = new Error(`${'\x01'.repeat(1_000_000)}the cause`);
    await expect(connect().withClaim(t.project, 'production', {}, () => Promise.reject(error))).rejects.toBe(
      error,
    );
    expect(await t.latest()).toMatchObject({ status: 'failed', error: expect.stringMatching(/the cause$/) });
  });

  test('never reports success for work that was told to stop', async () => {
    const result = await connect().withClaim(t.project, 'production', {}, async ({ deployment, signal }) => {
      const stopped = new Promise((resolve) => signal.addEventListener('abort', resolve));
      await t.api.cancel({ deployment });
      await stopped;
    });
    expect(result).toMatchObject({
      outcome: 'cancelled',
      started: true,
      deployment: { status: 'cancelled' },
    });
  });

  test('runs queued callers one at a time', async () => {
    const steps: string[] = [];
    const work = async ({ deployment, progress }: any) => {
      steps.push(`in ${deployment.fence}`);
      await progress('working');
      steps.push(`out ${deployment.fence}`);
    };
    await Promise.all(
      [1, 2, 3].map(() => connect().withClaim(t.project, 'production', { onConflict: 'queue' }, work)),
    );
    expect(steps).toEqual(['in 1', 'out 1', 'in 2', 'out 2', 'in 3', 'out 3']);
  });
});

test('withStart runs the work for the first orchestrator only', async () => {
  const { deployment } = await connect().publish(t.project, 'production', { runBy: 'orchestrator' });
  const start = () => connect().withStart(deployment, { holder: 'worker' }, () => 'ran');
  expect(await start()).toMatchObject({ outcome: 'succeeded', value: 'ran' });
  await expect(start()).rejects.toMatchObject({ code: 'already_started' });
});
