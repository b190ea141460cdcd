import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SignInLink } from '../../src/server/dashboard/sign-in-link.js';
import { bodyOf } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { createTestStorage } from '../support/database.js';
import { serve } from '../support/process.js';
import { useReplicas } from '../support/replica.js';
import { button, describeWithChromium, openTab, shows, SLOW_MS, useBrowser } from './browser.js';

const server = useReplicas();
const anyone = () => server.api.as(null);

describe('serving the dashboard', () => {
  it.each(['/', '/projects/acme%2Fshop?environment=production', '/timeline', '/audit', '/freezes'])(
    'gives the page at %s, never from a cache',
    async (path) => {
      const { status, headers, body } = await anyone().get(path);
      expect(status).toBe(200);
      expect(body).toContain('<title>Shiplock</title>');
      expect(Object.fromEntries(headers)).toMatchObject({
        'cache-control': 'no-cache',
        'x-content-type-options': 'nosniff',
        'referrer-policy': 'no-referrer',
      });
      expect(headers.get('etag')).toBeNull();
      expect(headers.get('content-security-policy')).toMatch(/^default-src 'none';.*frame-ancestors 'none'$/);
      expect(headers.get('content-security-policy')).not.toMatch(/unsafe|\*|:/);
    },
  );

  it('lets assets be cached for good', async () => {
    const [script] = /\/assets\/[\w-]+\.js/.exec(bodyOf(await anyone().get('/')))!;
    const { headers } = await anyone().get(script);
    expect(headers.get('cache-control')).toContain('immutable');
    expect(headers.get('content-type')).toContain('javascript');
  });

  it.each(['/v1/nothing', '/nothing', '/assets/nothing.js'])(
    'answers %s with a problem that is not cached',
    async (path) => {
      const { status, headers, body } = await anyone().get(path);
      expect([status, body.code, headers.get('cache-control')]).toEqual([404, 'not_found', null]);
    },
  );
});

describe('the sign-in link', () => {
  const issue = (url = server.api.url) => server.replicas[0]!.app.get(SignInLink).issue(url).url;
  const redeem = (link: string) => anyone().send('POST', '/dashboard/sign-in', { code: link.split('=')[1] });

  it('works once, even in a race, and gives a token that can be revoked', async () => {
    const link = issue();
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
  });

  it('is worthless after ten minutes', async () => {
    const link = issue();
    server.clock.advance(600);
    expect((await redeem(link)).body).toMatchObject({ code: 'unauthenticated' });
  });

  it('names a host that a browser can open', () => {
    expect(issue('http://0.0.0.0:7400')).toMatch(/^http:\/\/localhost:7400\/#sign-in=/);
  });
});

describeWithChromium('signing in', () => {
  const browser = useBrowser(() => server.api.url);
  const cleanUp = useCleanUp();

  it(
    'takes the link of the first start, which puts the admin token in no log and no address',
    async () => {
      const { settings, drop } = await createTestStorage();
      cleanUp(drop);
      const first = await serve(settings, { SHIPLOCK_ADMIN_TOKEN: undefined, SHIPLOCK_LOG_LEVEL: 'debug' });
      cleanUp(() => first.stop());
      const [link] = await first.says(/http:\S+#sign-in=\S+/);

      const page = await browser.open(link, { token: null, baseURL: first.url });
      await shows(page, 'shiplock run shop');
      expect(page.url()).toBe(`${first.url}/`);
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
