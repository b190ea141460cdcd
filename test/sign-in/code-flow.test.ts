import { newSessionToken } from '../../src/contract/session-token.js';
import { bodyOf, newProject } from '../support/api.js';
import { useSite } from './site.js';

const site = useSite();
const { cluster, provider } = site;
const start = (name = 'company') =>
  site.as(newSessionToken()).send('POST', '/auth/start', { provider: name });

afterEach(() => {
  provider.state = 'up';
  cluster.clock.advance(60);
});

test('begins on one replica and ends on another, with the rights of the groups and a verified name', async () => {
  const deployer = await site.signIn('deployer');
  expect(bodyOf(await deployer.get('/v1/whoami'))).toMatchObject({
    name: 'company:deployer@example.com',
    person: 'deployer@example.com',
    role: 'deployer',
    projects: ['app-*'],
    teams: ['release'],
    expiresAt: cluster.clock.iso(8 * 3600),
  });
  const { deployment } = await deployer.claim(newProject(), { actor: 'cto' });
  expect(deployment).toMatchObject({ actor: 'deployer', person: 'deployer@example.com' });
  expect((await deployer.publish('secret')).status).toBe(403);
});

test('writes no event, and stores no secret', async () => {
  const events = () => cluster.api.get('/v1/audit?limit=1000').then(bodyOf);
  const before = await events();
  const { token } = await site.signIn('deployer');
  expect(await events()).toEqual(before);
  const stored = JSON.stringify(await site.sql('select * from shiplock.sessions'));
  expect(stored).toContain('deployer@example.com');
  for (const secret of [token!.slice(4), 'eyJ', 'access_token']) expect(stored).not.toContain(secret);
});

test('a replayed code gives no second session', async () => {
  const { finish } = await site.authorize('deployer');
  const first = site.as(bodyOf(await finish()).token);
  expect((await finish()).body).toMatchObject({
    status: 401,
    detail: expect.stringContaining('has been used'),
  });
  expect((await first.get('/v1/whoami')).status).toBe(200);
});

test('a code is of no use in another browser, even with the state of that browser', async () => {
  const [own, other] = [await site.authorize('admin'), await site.authorize('outsider')];
  expect((await own.finish(other.browser)).body.detail).toContain('did not begin in this tab');
  const [ownState, otherState] = [own, other].map(({ url }) => url.searchParams.get('state')!);
  expect((await own.finish(other.browser, own.callback.replace(ownState!, otherState!))).status).toBe(401);
  expect((await own.finish(own.browser, own.callback.replace('/company/', '/other/'))).status).toBe(401);
  expect(own.url.href).not.toContain(own.browser.token);
});

test.each([
  ['outsider', 'its claim "groups" is "sales"'],
  ['impostor', 'has not verified'],
  ['', 'access_denied: The person declined'],
] as const)('the account "%s" is told why it gets no session', async (account, cause) => {
  const { body } = await (await site.authorize(account as any)).finish();
  expect(body).toMatchObject({ status: 403, detail: expect.stringContaining(cause) });
  expect(body.detail).not.toMatch(/platform|release/);
});

test('a provider that is down is named, is not flooded, and stops no session or token', async () => {
  const deployer = await site.signIn('deployer');
  const { finish } = await site.authorize('colleague');
  provider.state = 'down';
  expect((await finish()).body).toMatchObject({ code: 'provider_unavailable' });

  cluster.clock.advance(60);
  provider.requests.length = 0;
  for (let attempt = 0; attempt < 10; attempt++)
    expect((await start()).body).toMatchObject({ status: 503, detail: expect.stringContaining('"company"') });
  expect(provider.requests).toHaveLength(1);
  await deployer.deploy(newProject());
  await cluster.api.deploy(newProject());

  provider.state = 'up';
  cluster.clock.advance(2);
  expect((await start()).status).toBe(200);
});

test('sign-ins and codes that no one confirms store nothing', async () => {
  const rows = () => site.sql('select id from shiplock.sessions order by id');
  const before = await rows();
  const terminal = site.as(newSessionToken());
  bodyOf(await start());
  const { code } = bodyOf(await terminal.send('POST', '/auth/login/start'));
  expect(bodyOf(await terminal.send('POST', '/auth/login/poll', { code }))).toEqual({ confirmed: false });
  expect((await terminal.send('POST', '/auth/login/confirm', { code })).status).toBe(401);
  expect(await rows()).toEqual(before);
});

test('bad input gets its cause', async () => {
  expect((await start('nowhere')).body).toMatchObject({ status: 400, field: 'provider' });
  for (const api of [site.as(null), cluster.api])
    expect((await api.send('POST', '/auth/start', { provider: 'company' })).status).toBe(401);
  const { browser, finish } = await site.authorize('deployer');
  for (const callback of ['', '//example.com/sign-in/company/callback', '/sign-in/company/callback?code=\0'])
    expect((await finish(browser, callback)).status).toBe(401);
});
