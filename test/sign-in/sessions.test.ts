import { LIMITS } from '../../src/contract/index.js';
import { newSessionToken } from '../../src/contract/session-token.js';
import { Config } from '../../src/config/config.js';
import { Sessions } from '../../src/server/sign-in/sessions.js';
import { openFeed } from '../delivery/open-feed.js';
import { type Api, bodyOf, newProject } from '../support/api.js';
import { until } from '../support/until.js';
import { GRANTS, useSite } from './site.js';

const HOUR = 3600;
const site = useSite();
const { cluster } = site;
const statusOf = async (api: Api) => (await api.get('/v1/whoami')).status;
const onEachReplica = ({ token }: Api) => [0, 1].map((index) => cluster.via(index).as(token));
const rowsOf = (account: string) =>
  site.sql(`select keep_until from shiplock.sessions where principal = 'company:${account}@example.com'`);

test('signing out ends that session on every replica, with its open feeds', async () => {
  const [leaving, staying] = [await site.signIn('deployer'), await site.signIn('deployer')];
  const [there, here] = onEachReplica(leaving) as [Api, Api];
  const feeds = await Promise.all([there, here].map((api) => openFeed(api)));
  bodyOf(await here.send('POST', '/auth/sign-out'));
  expect((await here.get('/v1/whoami')).body).toMatchObject({
    status: 401,
    detail: expect.stringContaining('Sign in again'),
  });
  await Promise.all(feeds.map((feed) => feed.ended));
  expect([await statusOf(there), await statusOf(staying)]).toEqual([401, 200]);
  expect((await here.send('POST', '/auth/sign-out')).status).toBe(200);
});

test('an admin sees who is signed in, and signs a person out everywhere', async () => {
  const sessions = [await site.signIn('colleague'), await site.signIn('colleague')];
  const name = 'company:colleague@example.com';
  expect(bodyOf(await cluster.api.get('/v1/sessions')).items).toContainEqual({
    name,
    browsers: 2,
    terminals: 0,
    expiresAt: cluster.clock.iso(8 * HOUR),
  });
  expect(bodyOf(await cluster.api.send('DELETE', `/v1/sessions/${name}`))).toEqual({ ended: 2 });
  expect(await Promise.all(sessions.map(statusOf))).toEqual([401, 401]);
});

test('an expired session only finishes its deployment, however long that runs, and is then deleted', async () => {
  const colleague = await site.signIn('colleague');
  const feed = await openFeed(onEachReplica(colleague)[0]!);
  cluster.clock.advance(8 * HOUR - 1);
  const claim = await colleague.claim(newProject(), { leaseSeconds: HOUR });
  const others = await cluster.api.claim(newProject());
  const token = await cluster.api.withToken('deployer', { expiresAt: cluster.clock.iso(1) });
  cluster.clock.advance(1);
  await feed.ended;
  expect([await statusOf(colleague), (await colleague.publish(newProject())).status]).toEqual([401, 401]);
  expect((await colleague.heartbeat(others)).status).toBe(401);
  const keys = await Promise.all([colleague, token].map((api) => api.get('/v1/claim-key')));
  expect(keys.map(({ status }) => status)).toEqual([200, 401]);

  for (let beat = 0; beat < 6; beat++) {
    cluster.clock.advance(HOUR - 60);
    bodyOf(await colleague.heartbeat(claim));
  }
  // Each sign-in starts a sweep, which takes the rows of the earlier tests.
  await site.signIn('admin');
  await until(async () => (await rowsOf('deployer')).length === 0);
  expect(await rowsOf('colleague')).toHaveLength(1);
  expect(bodyOf(await colleague.complete(claim)).deployment.status).toBe('succeeded');

  cluster.clock.advance(3 * HOUR);
  await site.signIn('admin');
  await until(async () => (await rowsOf('colleague')).length === 0);
});

test("a person's oldest session makes way for one too many", async () => {
  const { app } = cluster.replicas[0]!;
  const claims = { email: 'busy@example.com', groups: ['release'] };
  const tokens = Array.from({ length: LIMITS.sessionsPerPerson + 1 }, newSessionToken);
  for (const token of tokens) await app.get(Sessions).begin(app.get(Config).identity[0]!, claims, { token });
  expect(await rowsOf('busy')).toHaveLength(LIMITS.sessionsPerPerson);
  expect([await statusOf(site.as(tokens[0]!)), await statusOf(site.as(tokens[1]!))]).toEqual([401, 200]);
});

test('a session gets no link that would sign its holder in as an API token', async () => {
  expect((await (await site.signIn('admin')).send('POST', '/v1/sign-in-codes')).status).toBe(403);
});

test("sessions outlast a restart, with the rights of the day's configuration", async () => {
  const [admin, deployer] = [await site.signIn('admin'), await site.signIn('deployer')];
  await site.reconfigure({ grants: [{ ...GRANTS[0], role: 'viewer' }] });
  expect(bodyOf(await admin.get('/v1/whoami')).role).toBe('viewer');
  expect(await statusOf(deployer)).toBe(401);
  await site.reconfigure({ issuer: `${site.provider.issuer}/another` });
  expect(await statusOf(admin)).toBe(401);
  await site.reconfigure();
});

test('a restored copy brings no session back, and holders keep their claims', async () => {
  const [leaving, deploying] = [await site.signIn('admin'), await site.signIn('deployer')];
  const claim = await deploying.claim(newProject());
  await site.sql('create table copy as select * from shiplock.sessions');
  bodyOf(await leaving.send('POST', '/auth/sign-out'));
  await site.sql(
    'insert into shiplock.sessions overriding system value select * from copy on conflict do nothing',
  );
  await until(async () => (await statusOf(leaving)) === 200);

  bodyOf(await cluster.api.send('POST', '/v1/recovery', { reason: 'A copy was put back.' }));
  expect([await statusOf(leaving), await statusOf(deploying)]).toEqual([401, 401]);
  expect(bodyOf(await deploying.complete(claim)).deployment.status).toBe('succeeded');
  await until(async () => (await statusOf(onEachReplica(leaving)[1]!)) === 401);
  expect(await statusOf(await site.signIn('admin'))).toBe(200);
});
