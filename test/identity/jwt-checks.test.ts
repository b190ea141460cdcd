import { createPublicKey, generateKeyPairSync } from 'node:crypto';
import { decodeJwt, SignJWT, UnsecuredJWT } from 'jose';
import { bodyOf } from '../support/api.js';
import { AUDIENCE, githubClaims, gitlabClaims, useProvider } from '../support/oidc-provider.js';
import { useReplicas } from '../support/replica.js';
import { config, GITLAB_AUDIENCE, newJob } from './support.js';

const { provider, variables } = useProvider(config);
const cluster = useReplicas({ variables });
provider.now = () => cluster.clock.now();

const job = async (claims: object) => cluster.api.as(await provider.jwt(claims));
const whoami = (jwt: string) => cluster.api.as(jwt).get('/v1/whoami');
const seconds = (fromNow: number) => Math.floor(cluster.clock.now() / 1000) + fromNow;

test('a GitHub job deploys under its verified names, whatever actor it states', async () => {
  const { project, claims } = newJob();
  const claim = await (await job(claims)).deploy(project, { actor: 'cto' });
  expect(await cluster.api.deployment(claim)).toMatchObject({
    status: 'succeeded',
    principal: `github:${project}`,
    actor: 'Alice-GH',
    person: 'alice@example.com',
    teams: ['pipelines'],
    verified: { provider: 'github', actor: 'Alice-GH', repository: project, ref: 'refs/heads/main' },
  });
  expect(JSON.stringify(await cluster.api.audit(project))).not.toContain('cto"');
});

test('a GitLab job does too, and acts for a person without being one', async () => {
  const gitlab = await job(gitlabClaims({ aud: GITLAB_AUDIENCE }));
  expect(bodyOf(await gitlab.get('/v1/whoami'))).toEqual({
    name: 'gitlab:acme/api',
    role: 'deployer',
    projects: ['acme/api'],
    environments: null,
    expiresAt: cluster.clock.iso(300),
    onBehalfOf: 'gitlab:bob',
    verified: { provider: 'gitlab', actor: 'bob', repository: 'acme/api', ref: 'refs/heads/main' },
  });
});

test('an ordinary token stores and is told nothing of identity, and cannot state any', async () => {
  const { project } = newJob();
  const { deployment } = await cluster.api.claim(project, { actor: 'cto' });
  const [{ data }] = await cluster.api.audit(project);
  for (const field of ['person', 'teams', 'verified']) {
    expect(deployment).not.toHaveProperty(field);
    expect(data).not.toHaveProperty(field);
    expect((await cluster.api.publish(project, { [field]: 'x' })).body.field).toBe(field);
  }
});

describe('401 says which check failed', () => {
  test.each([
    [
      () => ({ aud: 'https://other.example.com' }),
      `audience is "https://other.example.com", and this server wants "${AUDIENCE}"`,
    ],
    [() => ({ aud: ['a', 'b'] }), 'audience is ["a","b"]'],
    [() => ({ iss: 'http://127.0.0.1:1' }), 'does not accept the issuer "http://127.0.0.1:1"'],
    [() => ({ exp: seconds(0) }), 'expired at'],
    [() => ({ exp: null }), 'no valid expiry'],
    [() => ({ exp: 1e18 }), 'no valid expiry'],
    [() => ({ nbf: seconds(120) }), 'not valid before'],
  ])('claims %#', async (changes, cause) => {
    const { status, body } = await whoami(await provider.jwt(githubClaims(changes())));
    expect([status, body.detail]).toEqual([401, expect.stringContaining(cause)]);
  });

  test('signatures and algorithms', async () => {
    const good = await provider.jwt(githubClaims());
    const claims = decodeJwt(good);
    const [{ kid, privateKey }] = provider.keys;
    const sign = (alg, key) => new SignJWT(claims).setProtectedHeader({ alg, kid }).sign(key);
    const publicPem = createPublicKey(privateKey).export({ type: 'spki', format: 'pem' });
    const stranger = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey;
    const altered = Buffer.from(JSON.stringify({ ...claims, repository_id: '7' })).toString('base64url');
    const cases = [
      [new UnsecuredJWT(claims).encode(), 'algorithm is "none"'],
      [await sign('HS256', Buffer.from(publicPem)), 'algorithm is "HS256"'],
      [await sign('PS256', privateKey), 'algorithm is PS256'],
      [await sign('RS256', stranger), 'signature is wrong'],
      [good.replace(/\..*\./, `.${altered}.`), 'signature is wrong'],
      ['eyJh.eyJ.x', 'cannot be read'],
    ];
    expect((await whoami(good)).status).toBe(200);
    for (const [jwt, cause] of cases) {
      const { status, body } = await whoami(jwt);
      expect([status, body.detail]).toEqual([401, expect.stringContaining(cause)]);
    }
  });

  test("but a list of audiences and a provider's clock that is a little ahead pass", async () => {
    const jwt = await provider.jwt(githubClaims({ aud: ['other', AUDIENCE], nbf: seconds(30) }));
    expect((await whoami(jwt)).status).toBe(200);
  });
});

describe('grants', () => {
  const refusalOf = async (claims: object) => {
    const { status, body } = await whoami(await provider.jwt(claims));
    expect(status).toBe(403);
    expect(body.detail).not.toMatch(/4242|5555|secret_claim|another-tenant|workflow_dispatch/);
    return body.detail;
  };

  test("a fork's pull request is refused", async () => {
    // On GitHub it has the base repository's names, and on GitLab the fork's.
    const onGithub = { event_name: 'pull_request_target', actor: 'mallory' };
    expect(await refusalOf(githubClaims(onGithub))).toContain('"event_name" is "pull_request_target"');
    await refusalOf(githubClaims({ event_name: 'pull_request', ref: 'refs/pull/5/merge' }));
    const fork = { aud: GITLAB_AUDIENCE, namespace_id: '99', project_path: 'mallory/api' };
    expect(await refusalOf(gitlabClaims(fork))).toContain('"namespace_id" is "99"');
  });

  test('a stranger who has taken over the name learns only that the owner is wrong', async () => {
    expect(await refusalOf(githubClaims({ repository_owner_id: '666', ref: 'refs/heads/x' }))).toBe(
      'No grant of "github" accepts this token, because its claim "repository_owner_id" is "666".',
    );
  });

  test('a renamed repository keeps its grant, and deploys only under its new name', async () => {
    const renamed = await job(githubClaims({ repository: 'Acme/Store' }));
    expect((await renamed.publish('acme/shop')).status).toBe(403);
    expect((await renamed.claim('acme/store')).deployment.principal).toBe('github:acme/store');
  });

  test.each(['*', 'prod*', '', undefined, { a: 1 }])(
    "the claim %j is never a pattern or 'all'",
    async (environment) => {
      expect(await refusalOf(githubClaims({ event_name: 'deployment', environment }))).toContain(
        '"environment"',
      );
    },
  );

  test('the first grant that matches applies, and a list claim matches and fills in by each item', async () => {
    const principalOf = async (changes) => bodyOf(await whoami(await provider.jwt(githubClaims(changes))));
    expect((await principalOf({ repository_id: '7' })).role).toBe('admin');
    const listed = await principalOf({ event_name: ['x', 'deployment'], environment: ['QA', '*', '{ref}'] });
    expect(listed.environments).toEqual(['qa', '{ref}']);
  });
});
