import { randomUUID } from 'node:crypto';
import { decodeJwt, SignJWT } from 'jose';
import { ProviderJwts } from '../../src/server/access/provider-jwts.js';
import { useCleanUp } from '../support/clean-up.js';
import { describeWithPostgres } from '../support/database.js';
import { useProvider } from '../support/oidc-provider.js';
import { startReplica, useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { config, newJob } from './support.js';

const { provider, variables } = useProvider(config);
const cluster = useReplicas({ variables });
provider.now = () => cluster.clock.now();

const newJwt = () => provider.jwt(newJob().claims);
const whoami = (jwt: string) => cluster.api.as(jwt).get('/v1/whoami');
const refreshKeys = () => cluster.replicas[0].app.get(ProviderJwts).refreshKeys();
const fetches = () => provider.requests.filter((path) => path.includes('well-known')).length;

async function runningDeploy() {
  const { project, claims } = newJob();
  const jwt = await provider.jwt(claims);
  return { jwt, claim: await cluster.api.as(jwt).claim(project) };
}

beforeEach(async () => {
  provider.state = 'up';
  // A new replica has all its allowance of fetches.
  await cluster.restart();
  await refreshKeys();
});

test('keys are fetched once for many jobs, and again for a rotated key', async () => {
  const before = fetches();
  const old = await newJwt();
  for (const jwt of [old, await newJwt(), await newJwt()]) expect((await whoami(jwt)).status).toBe(200);
  expect(fetches()).toBe(before);
  provider.rotateKey();
  for (const jwt of [await newJwt(), old]) expect((await whoami(jwt)).status).toBe(200);
  expect(fetches()).toBe(before + 1);
});

test('a withdrawn key begins nothing, but finishes its deploy, even on a replica that never saw it published', async () => {
  const { jwt, claim } = await runningDeploy();
  provider.rotateKey({ keepOld: false });
  await refreshKeys();
  expect((await whoami(jwt)).body.detail).toContain('withdrawn its key');
  await cluster.restart();
  await refreshKeys();
  expect((await whoami(jwt)).status).toBe(401);
  expect((await cluster.api.as(jwt).complete({ ...claim, claimToken: 'wrong' })).status).toBe(401);
  expect((await cluster.api.as(jwt).complete(claim)).status).toBe(200);
});

async function withUnknownKey() {
  return new SignJWT(decodeJwt(await newJwt()))
    .setProtectedHeader({ alg: 'RS256', kid: randomUUID() })
    .sign(provider.keys[0].privateKey);
}

test('unknown key ids cause a bounded number of fetches', async () => {
  const [before, startedAt] = [fetches(), performance.now()];
  const answers = await Promise.all(Array.from({ length: 30 }, async () => whoami(await withUnknownKey())));
  for (let sent = 0; sent < 30; sent++) answers.push(await whoami(await withUnknownKey()));
  expect(answers.filter(({ status }) => status !== 401 && status !== 503)).toEqual([]);
  expect(fetches() - before).toBeLessThanOrEqual(3 + (performance.now() - startedAt) / 10_000);
});

test('a new key is not called unpublished just because unknown keys have used up the fetches', async () => {
  provider.rotateKey();
  const rotated = await newJwt();
  provider.keys.shift();
  provider.reload();
  await until(async () => (await whoami(rotated)).body.detail.includes('does not publish its key'));
  const answer = await until(async () => {
    const before = fetches();
    const latest = await whoami(rotated);
    return fetches() === before && latest;
  });
  expect(answer).toMatchObject({ status: 503, body: { code: 'provider_unavailable' } });
});

describeWithPostgres('a second replica', () => {
  const cleanUp = useCleanUp();

  test('hears a holder whose new key only the first has fetched, while the provider is silent', async () => {
    const second = await startReplica(cluster.storage, { clock: cluster.clock }, variables);
    cleanUp(second.stop);
    await second.app.get(ProviderJwts).refreshKeys();
    provider.rotateKey();
    await refreshKeys();
    const { jwt, claim } = await runningDeploy();
    provider.state = 'silent';
    expect((await second.api.as(jwt).heartbeat(claim)).status).toBe(200);
  });
});

test.each(['down', 'silent'] as const)(
  'a provider that is %s stops no start, deploy or API token, and a JWT with a new key is told to retry',
  async (state) => {
    const { jwt, claim } = await runningDeploy();
    provider.state = state;
    await cluster.restart();
    expect((await cluster.api.as(jwt).complete(claim)).status).toBe(200);
    expect((await whoami(await newJwt())).status).toBe(200);
    expect((await cluster.api.get('/v1/whoami')).status).toBe(200);

    provider.rotateKey();
    const rotated = await newJwt();
    expect(await whoami(rotated)).toMatchObject({ status: 503, body: { code: 'provider_unavailable' } });
    if (state === 'silent') return;
    provider.state = 'up';
    expect((await whoami(rotated)).status).toBe(200);
  },
);
