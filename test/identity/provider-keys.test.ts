import { randomUUID } from 'node:crypto';
import { decodeJwt, SignJWT } from 'jose';
import { ProviderJwts } from '../../src/server/access/provider-jwts.js';
import { useProvider } from '../support/oidc-provider.js';
import { useReplicas } from '../support/replica.js';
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

test('unknown key ids cause a bounded number of fetches', async () => {
  const claims = decodeJwt(await newJwt());
  const sign = () =>
    new SignJWT(claims)
      .setProtectedHeader({ alg: 'RS256', kid: randomUUID() })
      .sign(provider.keys[0].privateKey);
  const [before, startedAt] = [fetches(), performance.now()];
  const answers = await Promise.all(Array.from({ length: 30 }, async () => whoami(await sign())));
  for (let sent = 0; sent < 30; sent++) answers.push(await whoami(await sign()));
  expect(answers.filter(({ status }) => status !== 401 && status !== 503)).toEqual([]);
  expect(fetches() - before).toBeLessThanOrEqual(3 + (performance.now() - startedAt) / 10_000);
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
