import { jest } from '@jest/globals';
import type { Page } from 'playwright-core';
import { putPolicy } from '../policies/calls.js';
import { HOUR, MINUTE, useStats } from '../stats/fixture.js';
import { bodyOf } from '../support/api.js';
import { until } from '../support/until.js';
import {
  describeWithChromium,
  openTab,
  region,
  seriousViolations,
  shows,
  SLOW_MS,
  useBrowser,
} from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium('what is where, and how it is going', () => {
  const t = useStats();
  const browser = useBrowser(() => t.cluster.api.url);
  const deploy = (version: string, environment: string) =>
    t.run(version, MINUTE, 'succeeded', { environment });
  const items = (page: Page, name: string) => page.getByRole('list', { name }).getByRole('listitem');
  const textsOf = async (page: Page, name: string) =>
    (await items(page, name).allInnerTexts()).map((text) => text.replace(/\s+/g, ' '));

  it('charts the weeks on a phone, and a bar or a total leads to its deployments', async () => {
    await t.run('first', MINUTE, 'failed');
    t.pass(7 * 24 * HOUR);
    await t.run('second', MINUTE, 'failed');
    await t.run('third', MINUTE);
    const context = await browser.profile({ viewport: { width: 375, height: 800 }, colorScheme: 'dark' });
    const page = await openTab(context, `/insights?project=${t.project}&days=30&timeZone=UTC`);
    const bars = region(page, 'Deploys each week').locator('path[fill="var(--chart-red)"]');
    await bars.first().waitFor();
    expect(await seriousViolations(page)).toEqual([]);
    await page.getByRole('application', { name: /^Deploys each week/ }).focus();
    await page.keyboard.press('ArrowRight');
    await shows(page.getByRole('status'), /^Week of /);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);

    const listed = async () => {
      await page.locator('.samples').waitFor();
      return page.locator('.samples .version').allInnerTexts();
    };
    await bars.first().click();
    expect(await listed()).toEqual(['first']);
    await page.goBack();
    await page.getByRole('link', { name: /^Failure rate 66\.7%/ }).click();
    expect(await listed()).toEqual(['second', 'first']);

    await page.goBack();
    await page.getByLabel('Period').selectOption({ index: 6 });
    await page.waitForURL(/month=\d{4}-\d\d/);
    await page.getByText('No deploy has ended here in this period.').waitFor();
  });

  it('opens a project on its versions and what waits, by the usual names, without loading charts', async () => {
    await deploy('v1', 'production');
    await deploy('v2', 'staging');
    await t.run('v9', MINUTE, 'succeeded', { environment: 'pr-1', slug: 'preview-one' });
    const page = await browser.open(`/projects/${t.project}`);
    await items(page, 'Waiting to be promoted').waitFor();
    expect((await textsOf(page, 'Live versions')).map((text) => text.split(' ', 2).join(' '))).toEqual([
      'staging v2',
      'production v1',
      'pr-1 v9',
    ]);
    expect(await textsOf(page, 'Waiting to be promoted')).toEqual([
      expect.stringMatching(/^v2 staging production/),
    ]);
    await shows(region(page, 'Link names'), 'preview-one');
    const loaded = await page.evaluate(() =>
      performance.getEntriesByType('resource').map(({ name }) => name),
    );
    expect(loaded.filter((name) => name.includes('charts'))).toEqual([]);

    // What production has rolled back is not offered again.
    await deploy('v2', 'production');
    const rollback = await t.rollBack();
    await page.locator(`.live-and-holder a[href*=${rollback}]`).waitFor();
    await page.reload();
    await items(page, 'Live versions').first().waitFor();
    expect(await textsOf(page, 'Waiting to be promoted')).toEqual([]);

    await page.getByLabel('Find in the history').fill('v9');
    await page.keyboard.press('Enter');
    await until(async () => String(await page.locator('.history .version').allInnerTexts()) === 'v9');
  });

  it('follows an `after` policy instead of the names, and says how long a version must soak', async () => {
    await deploy('v1', 'production');
    await deploy('v3', 'staging');
    await deploy('v2', 'blue');
    const after = { environment: 'blue', soakSeconds: 7200 };
    bodyOf(
      await putPolicy(t.cluster.api, t.project, { project: t.project, environment: 'production', after }),
    );
    const page = await browser.open(`/projects/${t.project}`);
    await items(page, 'Waiting to be promoted').waitFor();
    expect(await textsOf(page, 'Waiting to be promoted')).toEqual([
      expect.stringMatching(/^v2 blue production A policy lets it go on in (2 h|1 h \d+ min)/),
    ]);
  });
});
