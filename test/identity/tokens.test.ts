import { isOwnRequest } from '../../src/domain/index.js';
import { bodyOf, newProject } from '../support/api.js';
import { runShiplock } from '../support/process.js';
import { useProvider } from '../support/oidc-provider.js';
import { useReplicas } from '../support/replica.js';
import { config, newJob } from './support.js';

const { provider, variables } = useProvider(config);
const cluster = useReplicas({ variables });
provider.now = () => cluster.clock.now();

const whoami = async (api) => bodyOf(await api.get('/v1/whoami'));
const statusOf = async (api) => (await api.get('/v1/whoami')).status;
const requestRotation = async (api, body = {}, by = cluster.api) =>
  by.send('POST', `/v1/tokens/${api.name ?? (await whoami(api)).name}/rotate`, body);
const rotate = async (api, body?, by?) => cluster.api.as(bodyOf(await requestRotation(api, body, by)).token);
const createFor = (api, person) =>
  api.send('POST', '/v1/tokens', { name: newProject(), role: 'admin', person });

describe('persons and teams', () => {
  test("a person's tokens, and theirs, are that person's under any name", async () => {
    const alice = await cluster.api.withToken('admin', { person: 'GitHub:Alice-GH' });
    const grandchild = await (await alice.withToken('admin')).withToken('deployer', { teams: ['Release'] });
    const { deployment } = await grandchild.claim(newProject());
    expect(deployment).toMatchObject({ person: 'alice@example.com', teams: ['release'] });
    expect(deployment.verified).toBeUndefined();
    expect(isOwnRequest(await whoami(alice), deployment)).toBe(true);
    expect(isOwnRequest(await whoami(alice), { principal: 'alices-old-token' })).toBe(true);
    const bob = await cluster.api.withToken('admin', { person: 'bob' });
    expect(isOwnRequest(await whoami(bob), deployment)).toBe(false);
  });

  test('no person or job can come by a secret that is another person, or no one', async () => {
    const alice = await cluster.api.withToken('admin', { person: 'alice@example.com' });
    const job = cluster.api.as(await provider.jwt(newJob({ repository_id: '7' }).claims));
    const obtained = [await job.withToken('admin')];
    for (const person of ['bob', undefined])
      for (const by of [alice, job])
        obtained.push(await rotate(await cluster.api.withToken('admin', { person }), {}, by));

    expect((await createFor(alice, 'bob')).status).toBe(403);
    expect((await createFor(alice, 'github:alice-gh')).body.person).toBe('alice@example.com');
    for (const api of [job, ...obtained]) {
      const { person, onBehalfOf } = await whoami(api);
      expect([person, onBehalfOf]).toEqual([undefined, 'alice@example.com']);
      for (const other of ['bob', 'alice@example.com'])
        expect((await createFor(api, other)).status).toBe(403);
    }
  });

  test("a token stays its person's when they or the admin token rotate it", async () => {
    const bob = await cluster.api.withToken('admin', { person: 'bob' });
    for (const by of [bob, cluster.api]) expect((await whoami(await rotate(bob, {}, by))).person).toBe('bob');
  });

  test.each([
    ['github:acme/shop', 'token:github:acme/shop'],
    ['team:release', 'token:team:release'],
    ['token:team:release', 'token:token:team:release'],
    ['ci:shop', 'ci:shop'],
  ])('a token named %s acts as %s', async (name, principal) => {
    const api = await cluster.api.withToken('deployer', { name });
    expect((await api.claim(newProject())).deployment.principal).toBe(principal);
  });
});

describe('rotation', () => {
  test('both secrets work during the overlap, and the old one then only finishes what it began', async () => {
    const old = await cluster.api.withToken('deployer', { projects: ['app-*'], teams: ['a'] });
    const before = await whoami(old);
    const project = newProject();
    const claim = await old.claim(project, { key: 'once' });
    const fresh = await rotate(old, { overlapSeconds: 60 });
    await cluster.restart();
    const [former, present] = [cluster.api.as(old.token), cluster.api.as(fresh.token)];
    expect(await whoami(present)).toEqual(before);
    expect((await present.claim(project, { key: 'once' })).claimToken).toBe(claim.claimToken);
    const listed = bodyOf(await cluster.api.get('/v1/tokens')).items.filter(
      ({ name }) => name === before.name,
    );
    expect(listed).toMatchObject([{ expiresAt: null, previousExpiresAt: cluster.clock.iso(60) }]);

    cluster.clock.advance(59);
    expect(await statusOf(former)).toBe(200);
    cluster.clock.advance(1);
    expect([await statusOf(former), await statusOf(present)]).toEqual([401, 200]);
    expect((await former.complete(claim)).status).toBe(200);
  });

  test('a repeat keeps the secret in use, no overlap ends all earlier ones, and a revocation ends all', async () => {
    const first = await cluster.api.withToken('deployer');
    const { name } = await whoami(first);
    const claim = await first.claim(newProject());
    const secrets = [first, await rotate({ name }), await rotate({ name })];
    expect(await Promise.all(secrets.map(statusOf))).toEqual([200, 200, 200]);
    secrets.push(await rotate({ name }, { overlapSeconds: 0 }));
    expect(await Promise.all(secrets.map(statusOf))).toEqual([401, 401, 401, 200]);
    await cluster.api.send('DELETE', `/v1/tokens/${name}`);
    expect([await statusOf(secrets[3]), (await first.heartbeat(claim)).status]).toEqual([401, 401]);
  });

  test('an expired token needs a new expiry, and its old secret stays expired', async () => {
    const old = await cluster.api.withToken('viewer', { name: 'short', expiresAt: cluster.clock.iso(10) });
    cluster.clock.advance(10);
    expect((await requestRotation({ name: 'short' })).body.field).toBe('expiresAt');
    const fresh = await rotate({ name: 'short' }, { expiresAt: cluster.clock.iso(100) });
    expect([await statusOf(old), await statusOf(fresh)]).toEqual([401, 200]);
    expect((await requestRotation({ name: 'admin' })).status).toBe(400);
    expect((await requestRotation({ name: 'absent' })).status).toBe(404);
  });

  test('only those who manage tokens see it in the audit log', async () => {
    const viewer = await cluster.api.withToken('viewer');
    await rotate(viewer);
    const rotations = async (api) => bodyOf(await api.get('/v1/audit?type=TokenRotated')).items.length;
    expect(await rotations(cluster.api)).toBeGreaterThan(0);
    expect(await rotations(viewer)).toBe(0);
  });

  test('the CLI creates and rotates', async () => {
    const settings = { SHIPLOCK_URL: cluster.api.url, SHIPLOCK_TOKEN: cluster.api.token };
    const token = (line: string) => runShiplock(['token', ...line.split(' ')], settings);
    const created = await token('create carols --role viewer --person carol --team a,b');
    const rotated = await token('rotate carols --overlap 0s');
    expect(await statusOf(cluster.api.as(created.stdout.trim()))).toBe(401);
    expect(await whoami(cluster.api.as(rotated.stdout.trim()))).toMatchObject({
      person: 'carol',
      teams: ['a', 'b'],
    });
  });
});
