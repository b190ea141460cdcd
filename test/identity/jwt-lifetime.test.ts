import { Shiplock } from '../../src/client/index.js';
import { DeploymentChanges } from '../../src/server/queries/deployment-changes.js';
import { jest } from '@jest/globals';
import { bodyOf, deploymentPath } from '../support/api.js';
import { useProvider } from '../support/oidc-provider.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { config, newJob } from './support.js';

const { provider, variables } = useProvider(config);
const cluster = useReplicas({ variables });
provider.now = () => cluster.clock.now();

const job = async (claims: object) => cluster.api.as(await provider.jwt(claims));

test('an expired JWT finishes the deployment that it began, and does nothing else', async () => {
  const { project, claims } = newJob();
  const [own, admin] = [await job(claims), await job(newJob({ repository_id: '7' }).claims)];
  const claim = await own.claim(project, { leaseSeconds: 3600 });
  cluster.clock.advance(1800);
  expect((await own.publish(project, { onConflict: 'queue' })).status).toBe(401);
  expect((await own.get(deploymentPath(claim.deployment))).status).toBe(401);
  expect((await own.heartbeat({ ...claim, claimToken: 'wrong' })).status).toBe(401);
  expect((await admin.heartbeat(claim)).status).toBe(401);
  expect((await own.heartbeat(claim)).status).toBe(200);

  const path = deploymentPath(claim.deployment);
  const requests = [
    { method: 'POST', path: `${path}/cancel`, body: { reason: 'no' } },
    {
      method: 'POST',
      path: `${path}/complete`,
      body: { claimToken: claim.claimToken, outcome: 'succeeded' },
    },
  ];
  const { answers } = bodyOf(await own.send('POST', '/v1/batch', { requests }));
  expect(answers.map(({ status }) => status)).toEqual([401, 200]);
});

test('an expired JWT does not get the key of claim handles', async () => {
  const own = await job(newJob().claims);
  expect((await own.get('/v1/claim-key')).status).toBe(200);
  cluster.clock.advance(1800);
  expect((await own.get('/v1/claim-key')).status).toBe(401);
});

test('a retry with a renewed JWT is a repeat', async () => {
  const { project, claims } = newJob();
  const first = await (await job(claims)).claim(project, { key: 'once' });
  cluster.clock.advance(10);
  const again = await (await job(claims)).claim(project, { key: 'once' });
  expect([again.deployment.id, again.claimToken]).toEqual([first.deployment.id, first.claimToken]);
});

test('a feed and a wait end when their JWT expires', async () => {
  const { project, claims } = newJob();
  const own = await job(claims);
  const claim = await own.claim(project, { leaseSeconds: 3600 });
  const feed = await fetch(`${own.url}/v1/events`, { headers: { authorization: `Bearer ${own.token}` } });
  const watch = jest.spyOn(cluster.replicas[0].app.get(DeploymentChanges), 'watch');
  const wait = own.get(`${deploymentPath(claim.deployment)}?wait=60&after=${claim.deployment.revision}`);
  await until(() => watch.mock.calls.length > 0);
  cluster.clock.advance(300);
  await own.heartbeat(claim, 'news');
  expect((await wait).status).toBe(401);
  expect(await feed.text()).toContain('ready');
});

describe('the SDK with a token function', () => {
  test('asks again for a wait that outlived its token', async () => {
    const { project, claims } = newJob();
    const claim = await cluster.api.claim(project, { leaseSeconds: 3600 });
    const shiplock = new Shiplock({ url: cluster.api.url, token: () => provider.jwt(claims) });
    const watch = jest.spyOn(cluster.replicas[0].app.get(DeploymentChanges), 'watch').mockClear();
    const wait = shiplock.getDeployment(claim.deployment, { wait: 60, after: claim.deployment.revision });
    await until(() => watch.mock.calls.length > 0);
    cluster.clock.advance(300);
    await cluster.api.complete(claim);
    expect((await wait).status).toBe('succeeded');
  });

  test.each([
    ['fails', () => Promise.reject(new Error('GitHub is down'))],
    ['hangs', () => new Promise<string>(() => {})],
    ['gives the JWT of a renamed repository', () => provider.jwt(newJob().claims)],
  ])('finishes a deploy after its JWT has expired and the renewal %s', async (_name, renewal) => {
    const { project, claims } = newJob();
    let token = () => provider.jwt(claims);
    const shiplock = new Shiplock({ url: cluster.api.url, token: () => token() });
    const result = await shiplock.withClaim(project, 'production', { leaseSeconds: 3600 }, async (claim) => {
      token = renewal;
      for (const step of ['migrating', 'uploading', 'warming up']) {
        cluster.clock.advance(2400);
        await claim.progress(step);
      }
    });
    expect(result.deployment).toMatchObject({ status: 'succeeded', progress: 'warming up' });
  });

  test('says why it has no token', async () => {
    const token = () => Promise.reject(new Error('the vault is sealed'));
    await expect(new Shiplock({ url: cluster.api.url, token, retryMs: 0 }).whoami()).rejects.toMatchObject({
      code: 'provider_unavailable',
      message: 'Cannot get a token (the vault is sealed).',
      outcomeUnknown: false,
    });
  });
});
