import { jest } from '@jest/globals';
import type { Page } from 'playwright-core';
import { useSite } from '../sign-in/site.js';
import { bodyOf } from '../support/api.js';
import {
  button,
  confirm,
  cutOffText,
  describeWithChromium,
  seriousViolations,
  shows,
  SLOW_MS,
  useBrowser,
} from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium('the Tokens page', () => {
  const site = useSite();
  const { cluster } = site;
  const browser = useBrowser(() => cluster.api.url);
  const whoami = (token: string) => cluster.api.as(token).get('/v1/whoami');

  async function takeSecret(page: Page) {
    const secret = await page.getByRole('dialog').locator('pre').innerText();
    await confirm(page, 'OK');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await page.content()).not.toContain(secret);
    return secret;
  }

  it('creates a token, rotates it once for a double click, and revokes it', async () => {
    const page = await browser.open('/tokens');
    await button(page, 'New token').click();
    await confirm(page, 'Create the token', {
      Name: 'shop-ci',
      Projects: 'shop*, blog',
      Environments: 'staging fix,production',
      Teams: 'release',
      Person: 'alice@example.com',
    });
    const old = await takeSecret(page);
    const principal = bodyOf(await whoami(old));
    expect(principal).toMatchObject({
      role: 'deployer',
      projects: ['shop*', 'blog'],
      environments: ['staging', 'fix,production'],
      teams: ['release'],
      person: 'alice@example.com',
    });
    expect(Date.parse(principal.expiresAt) - cluster.clock.now()).toBeCloseTo(90 * 86_400_000, -6);

    await button(page, 'Rotate shop-ci').click();
    await page.getByLabel('The old secret works for').selectOption('1 hour');
    await button(page, 'Rotate the token').evaluate(
      (submit: HTMLElement) => (submit.click(), submit.click()),
    );
    const fresh = await takeSecret(page);
    await shows(page.getByRole('row', { name: 'shop-ci' }), 'The old secret works until');
    expect(bodyOf(await cluster.api.get('/v1/audit?type=TokenRotated')).items).toHaveLength(1);
    expect((await whoami(old)).status).toBe(200);
    cluster.clock.advance(3600);
    expect([(await whoami(old)).status, (await whoami(fresh)).status]).toEqual([401, 200]);

    await button(page, 'Revoke shop-ci').click();
    await confirm(page, 'Revoke the token');
    await shows(page, 'There are no API tokens');
    expect((await whoami(fresh)).status).toBe(401);
  });

  it('says what to do when the secret was lost on its way', async () => {
    const page = await browser.open('/tokens');
    await button(page, 'New token').click();
    await page.route('**/v1/tokens', async (route) => {
      if (route.request().method() === 'GET') return route.continue();
      const response = await route.fetch();
      await (response.ok() ? route.fulfill({ status: 502 }) : route.fulfill({ response }));
    });
    await confirm(page, 'Create the token', { Name: 'lost' });
    await confirm(page, 'Send it again');
    await shows(page.getByRole('dialog'), 'its secret did not reach this page');
    await page.unrouteAll({ behavior: 'ignoreErrors' });
  });

  it('lets a signed-in admin sign another person out, and fits a phone', async () => {
    const [admin, deployer] = [await site.signIn('admin'), await site.signIn('deployer')];
    await cluster.api.withToken('viewer', { person: '<img src=x>', expiresAt: cluster.clock.iso(1) });
    cluster.clock.advance(1);
    const page = await browser.open('/tokens', { token: admin.token, colorScheme: 'dark' });
    for (const text of ['<img src=x>', 'Expired', '1 browser']) await shows(page, text);
    for (const width of [900, 260]) {
      await page.setViewportSize({ width, height: 800 });
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
      expect(await cutOffText(page)).toEqual([]);
    }
    expect(await seriousViolations(page)).toEqual([]);
    await button(page, 'New token').click();
    await shows(page, 'counts as done by admin@example.com');
    expect(await seriousViolations(page)).toEqual([]);
    await confirm(page, 'Go back');

    const row = button(page, 'Sign out company:deployer@example.com');
    await row.click();
    await confirm(page, 'End all their sessions');
    await row.waitFor({ state: 'detached' });
    expect((await deployer.get('/v1/whoami')).status).toBe(401);
  });

  it('shows no token to an admin with a scope', async () => {
    const { token } = await cluster.api.withToken('admin', { projects: ['shop'] });
    const page = await browser.open('/tokens', { token });
    await shows(page, 'Only an admin with no scope');
    expect(await page.getByRole('main').getByRole('button').count()).toBe(0);
  });
});
