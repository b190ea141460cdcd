import { jest } from '@jest/globals';
import type { Page } from 'playwright-core';
import { newSessionToken } from '../../src/contract/session-token.js';
import { useSite } from '../sign-in/site.js';
import { bodyOf } from '../support/api.js';
import { until } from '../support/until.js';
import {
  button,
  confirm,
  cutOffText,
  describeWithChromium,
  openTab,
  seriousViolations,
  shows,
  SLOW_MS,
  useBrowser,
} from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium('signing in with a provider', () => {
  const site = useSite();
  const { cluster, provider } = site;
  const browser = useBrowser(
    () => site.url,
    () => [provider.issuer, site.url],
  );
  const open = (path: string, options = {}) => browser.open(path, { token: null, ...options });
  const sessionOf = async (page: Page) =>
    site.as(await page.evaluate(() => localStorage.getItem('shiplock.token')));

  async function signIn(page: Page, account: string, label = 'Sign in with company') {
    await button(page, label).click();
    await page.getByLabel('Account').fill(account);
    await button(page, 'Continue').click();
  }

  afterEach(() => {
    provider.state = 'up';
    cluster.clock.advance(60);
  });

  it('lands on the page that was asked for, takes a code once, and signs out on the server', async () => {
    const profile = await browser.profile({ token: null });
    const page = await openTab(profile, '/audit?project=app-shop');
    const callback = page.waitForRequest('**/sign-in/company/callback?*');
    await signIn(page, 'deployer');
    await shows(page, 'company:deployer@example.com');
    expect(page.url()).toBe(`${site.url}/audit?project=app-shop`);
    expect(await page.getByRole('link', { name: 'Tokens' }).count()).toBe(0);

    const stranger = await open((await callback).url());
    await shows(stranger.getByRole('alert'), 'did not begin in this tab');
    expect(stranger.url()).toBe(`${site.url}/`);

    const [session, otherTab] = [await sessionOf(page), await openTab(profile, '/')];
    await shows(otherTab, 'Connected');
    await page.route('**/auth/sign-out', (route) => route.fulfill({ status: 404 }), { times: 1 });
    await button(page, 'Sign out').click();
    await shows(page.getByRole('dialog'), 'You are still signed in');
    await confirm(page, 'Go back');
    await button(page, 'Sign out').click();
    for (const tab of [page, otherTab]) await shows(tab, 'Sign in to Shiplock');
    await until(async () => (await session.get('/v1/whoami')).status === 401);
  });

  it('tells someone with no grant why, lets them use another account, and asks again at the expiry', async () => {
    const page = await open('/freezes');
    await signIn(page, 'outsider');
    await shows(page.getByRole('alert'), 'its claim "groups" is "sales"');
    await signIn(page, 'deployer', 'Use another account at company');
    await shows(page, 'Connected');
    cluster.clock.advance(8 * 3600);
    await shows(page.getByRole('alert'), 'Your session has ended');
    await button(page, 'Sign in with company').click();
    await shows(page, 'No freeze is in force');
  });

  it('says that the provider is down, and still takes a token', async () => {
    provider.state = 'down';
    const page = await open('/freezes');
    await button(page, 'Sign in with company').click();
    await shows(page.getByRole('alert'), '"company" gave no valid answer');
    expect(await seriousViolations(page)).toEqual([]);
    await page.getByLabel('API token').fill(cluster.api.token!);
    await page.keyboard.press('Enter');
    await shows(page, 'No freeze is in force');
  });

  it('confirms the code of a terminal on a phone, after leading to the public address', async () => {
    const terminal = site.as(newSessionToken());
    const { code } = bodyOf(await terminal.send('POST', '/auth/login/start'));
    const page = await browser.open('/login', {
      baseURL: cluster.api.url,
      viewport: { width: 375, height: 800 },
    });
    await button(page, 'Sign in as yourself').click();
    await page.getByRole('link', { name: 'Sign in at 127.0.0.1' }).click();
    await signIn(page, 'deployer');
    for (const fact of ['8 hours', 'deploy, roll back', 'app-*', 'If someone sent you the code'])
      await shows(page, fact);
    await page.getByLabel('Code').fill(code.slice(1));
    await button(page, 'Allow this terminal').click();
    await shows(page.getByRole('alert'), 'mistyped');
    expect([await seriousViolations(page), await cutOffText(page)]).toEqual([[], []]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);

    await page.getByLabel('Code').fill(code.toLowerCase());
    await page.keyboard.press('Enter');
    await shows(page, 'The terminal may act as you');
    expect(bodyOf(await terminal.send('POST', '/auth/login/poll', { code }))).toEqual({ confirmed: true });
  });
});
