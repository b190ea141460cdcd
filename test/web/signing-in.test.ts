import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { signInLink } from '../../src/cli/sign-in-link.js';
import { ADMIN_TOKEN, bodyOf } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage } from '../support/database.js';
import { runShiplock, serve } from '../support/process.js';
import { useReplicas } from '../support/replica.js';
import { button, describeWithChromium, openTab, shows, SLOW_MS, useBrowser } from './browser.js';

const server = useReplicas();

describe('the sign-in link', () => {
  const issue = async (api = server.api) =>
    bodyOf(await api.send('POST', '/v1/sign-in-codes')).code as string;
  const redeem = (code: string) => server.api.as(null).send('POST', '/dashboard/sign-in', { code });
  const dashboard = (token: string) =>
    runShiplock(['dashboard'], { SHIPLOCK_URL: server.api.url, SHIPLOCK_TOKEN: token });

  it('works once, even in a race, and gives a token that can be revoked', async () => {
    const link = await issue();
    expect((await redeem(`${link}x`)).status).toBe(401);
    const answers = await Promise.all([redeem(link), redeem(link), redeem(link)]);
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 401, 401]);

    const { name, token } = answers.find(({ status }) => status === 201)!.body;
    const whoami = () => server.api.as(token).get('/v1/whoami');
    expect(bodyOf(await whoami())).toMatchObject({
      name,
      role: 'admin',
      expiresAt: server.clock.iso(30 * 86_400),
    });
    await server.api.send('DELETE', `/v1/tokens/${name}`);
    expect((await whoami()).status).toBe(401);
    expect((await redeem(link)).status).toBe(401);
  });

  it('is worthless after ten minutes', async () => {
    const link = await issue();
    server.clock.advance(600);
    expect((await redeem(link)).body).toMatchObject({ code: 'unauthenticated' });
  });

  it('is worthless once the token that asked for it is revoked', async () => {
    const admin = await server.api.withToken('admin');
    const link = await issue(admin);
    await server.api.send('DELETE', `/v1/tokens/${bodyOf(await admin.get('/v1/whoami')).name}`);
    expect((await redeem(link)).status).toBe(401);
  });

  it("gives a person's token another of that person, whatever it is named", async () => {
    const admin = await server.api.withToken('admin', { name: 'team:ops', person: 'ops@example.com' });
    expect(bodyOf(await redeem(await issue(admin))).person).toBe('ops@example.com');
  });

  it('is printed afresh by "shiplock dashboard"', async () => {
    const { code, stdout } = await dashboard(ADMIN_TOKEN);
    const [address, signInCode] = stdout.trim().split('#sign-in=');
    expect([code, address]).toEqual([0, `${server.api.url}/`]);
    expect((await redeem(signInCode!)).status).toBe(201);
  });

  it('is given to no token that it would make more powerful', async () => {
    const scoped = await server.api.withToken('admin', { projects: ['shop'] });
    expect((await scoped.send('POST', '/v1/sign-in-codes')).status).toBe(403);
    expect(await dashboard(scoped.token!)).toMatchObject({
      stdout: `${server.api.url}/\n`,
      stderr: expect.stringContaining('paste your token'),
    });
  });

  it('names a host that a browser can open', () => {
    expect(signInLink('http://0.0.0.0:7400', 'code')).toMatch(/^http:\/\/localhost:7400\/#sign-in=/);
  });
});

describeWithChromium('signing in', () => {
  const browser = useBrowser(() => server.api.url);
  const cleanUp = useCleanUp();

  it("revokes a link's token on signing out", async () => {
    const { body } = await server.api.send('POST', '/v1/sign-in-codes');
    const page = await browser.open(`/#sign-in=${body.code}`, { token: null });
    await shows(page, 'Connected');
    const holder = server.api.as(await page.evaluate(() => localStorage.getItem('shiplock.token')));
    expect((await holder.get('/v1/whoami')).status).toBe(200);

    await button(page, 'Sign out').click();
    await button(page, 'Sign in').waitFor();
    expect((await holder.get('/v1/whoami')).status).toBe(401);
  });

  it(
    'takes the link of the first start that listens, which puts the admin token in no log and no address',
    async () => {
      const { settings, drop } = await createTestStorage();
      cleanUp(drop);
      const variables = {
        SHIPLOCK_ADMIN_TOKEN: undefined,
        SHIPLOCK_LOG_LEVEL: 'debug',
        npm_lifecycle_event: 'start',
      };
      const taken = createServer().listen(0, '127.0.0.1');
      cleanUp(() => void taken.close());
      await once(taken, 'listening');
      const SHIPLOCK_PORT = String((taken.address() as AddressInfo).port);
      await expect(serve(settings, { ...variables, SHIPLOCK_PORT })).rejects.toThrow('already in use');

      const first = await serve(settings, variables);
      cleanUp(() => first.stop());
      const [link] = await first.says(/http:\S+#sign-in=\S+/);

      const page = await browser.open(link, { token: null, baseURL: first.url });
      await shows(page, 'npx shiplock run shop');
      expect(page.url()).toBe(`${first.url}/`);
      await page.getByLabel('Project', { exact: true }).fill('shop');
      await button(page, 'Open').click();
      await button(page, 'Publish').click();
      await shows(page.getByRole('dialog'), 'npx shiplock worker --project shop');
      await shows(
        await browser.open(link, { token: null, baseURL: first.url }),
        'has been used or has expired',
      );

      const adminToken = (await readFile(join(settings.dataDir, 'admin-token'), 'utf8')).trim();
      const kept = await page.evaluate(() => localStorage.getItem('shiplock.token')!);
      expect(kept).not.toBe(adminToken);
      for (const secret of [adminToken, kept]) expect(first.stdout + first.stderr).not.toContain(secret);
    },
    SLOW_MS,
  );

  it(
    'takes a pasted token in every tab, keeps the address, and ends when the token is revoked',
    async () => {
      const { name, token } = bodyOf(
        await server.api.send('POST', '/v1/tokens', { name: 'wall', role: 'viewer' }),
      );
      const profile = await browser.profile({ token: null });
      const [page, other] = [await openTab(profile, '/freezes'), await openTab(profile, '/audit')];
      await page.getByLabel('API token').fill('wrong');
      await button(page, 'Sign in').click();
      await shows(page.getByRole('alert'), 'unknown, expired or revoked');
      await page.getByLabel('API token').fill(token);
      await page.keyboard.press('Enter');
      await shows(page, 'No freeze is in force');
      await shows(other, 'Every request and decision');

      await server.api.send('DELETE', `/v1/tokens/${name}`);
      for (const tab of [page, other]) await shows(tab, 'Sign in to Shiplock');
    },
    SLOW_MS,
  );
});
