import { jest } from '@jest/globals';
import { readFile } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import type { Page } from 'playwright-core';
import { newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import {
  button,
  confirm,
  cutOffText,
  describeWithChromium,
  region,
  seriousViolations,
  shows,
  SLOW_MS,
  useBrowser,
} from './browser.js';

jest.setTimeout(SLOW_MS);

const MARKUP = '<img src=x onerror=alert(1)>';

describeWithChromium("the dashboard's pages", () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);
  const lanes = (page: Page) => page.getByRole('list', { name: 'Lanes' }).getByRole('listitem');

  /** A failure, a success, then a silent holder with a rejection and a waiter, all under a freeze. */
  const project = newProject();
  let failure: any;
  beforeAll(async () => {
    const { api, clock } = server;
    await api.claim(newProject(), { holdOnAbandon: true, leaseSeconds: 5 });
    failure = await api.claim(project, {
      version: `v1${MARKUP}`,
      actor: `=1+1${MARKUP}`,
      runUrl: 'javascript:alert(1)',
    });
    await api.complete(failure, 'failed', { error: `boom${MARKUP}`, url: 'https://shop.example.com/' });
    await api.deploy(project, { version: 'v2' });
    const holder = await api.claim(project, { version: `v3${MARKUP}`, actor: 'ci' });
    clock.advance(30);
    await api.heartbeat(holder, MARKUP);
    clock.advance(100);
    await api.publish(project, { version: 'v4', actor: 'agent' });
    await api.claim(project, { version: 'v5', onConflict: 'queue', runBy: 'orchestrator' });
    await api.claim(project, { environment: 'staging', runBy: 'orchestrator' });
    await api.deploy(project, { environment: 'preview' });
    clock.advance(1);
    await api.send('PUT', '/v1/freezes/audit', { reason: MARKUP, project });
    clock.advance(10);
  }, SLOW_MS);

  it('filters the audit log, explains a rejection and leads to its lane', async () => {
    const page = await browser.open('/audit');
    await page.getByLabel('Actor or token').fill('agent');
    await button(page, 'Filter').click();
    await until(async () => (await page.locator('tbody tr').count()) === 2);
    await button(page, 'Explain').click();
    await shows(page.getByRole('dialog'), 'no, it had missed heartbeats');
    await page.getByRole('link', { name: 'See in the timeline' }).click();
    await shows(region(page, 'Request #4'), '409 publish_in_progress: #3 is running');
    expect(await lanes(page).nth(2).locator('.beat').count()).toBe(1);
    await shows(region(page, 'At this instant').getByRole('group', { name: 'Observed' }), 'Silent #3');
  });

  it('downloads the audit log with no cell that a spreadsheet would run', async () => {
    const page = await browser.open(`/audit?project=${project}`);
    await button(page, 'Download').click();
    const [download] = await Promise.all([page.waitForEvent('download'), confirm(page, 'Download')]);
    const file = await readFile(await download.path(), 'utf8');
    expect(file).toMatch(/^\uFEFFid,/);
    const rows = parse<any>(file, { columns: true, bom: true });
    expect(rows.map((row) => Number(row.id))).toEqual(
      (await server.api.audit(project)).map((item) => item.id),
    );
    expect(rows[0].actor).toBe(`'=1+1${MARKUP}`);
  });

  it('links a web address, and no other', async () => {
    const panel = region(
      await browser.open(`/projects/${project}?deployment=${failure.deployment.id}`),
      /^Deployment of/,
    );
    await shows(panel, 'javascript:alert(1)');
    await shows(panel, `boom${MARKUP}`);
    const links = await panel
      .locator('dl a')
      .evaluateAll((all) => all.map((link) => link.getAttribute('href')));
    expect(links).toEqual(['https://shop.example.com/']);
  });

  it.each([
    ['light', 1280],
    ['dark', 375],
  ] as const)(
    'keeps markup as text, fits and passes axe on every page: %s, %i px',
    async (colorScheme, width) => {
      const page = await browser.open('/', { colorScheme, viewport: { width, height: 800 } });
      const check = async () => {
        expect(await page.locator('main img[onerror]').count()).toBe(0);
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
        expect(await seriousViolations(page)).toEqual([]);
      };
      for (const path of [
        '/',
        '/audit',
        '/freezes',
        `/timeline?project=${project}&request=${failure.deployment.requestId}`,
        `/projects/${project}?deployment=${failure.deployment.id}`,
      ]) {
        await page.goto(path);
        await shows(page, MARKUP);
        await page.locator('.loading').first().waitFor({ state: 'detached' });
        await check();
      }
      await button(page, 'Publish').first().click();
      await check();
      await page.goto('/timeline');
      await shows(page, 'Drop a file here');
      await check();
      await button(page, 'Sign out').click();
      await check();
    },
  );

  // A phone with text at 150 % has a page of 260 px.
  it.each([260, 900, 1280])('cuts off no text and splits no word at %i px', async (width) => {
    const page = await browser.open('/', { viewport: { width, height: 800 } });
    await shows(page, 'Check the target, then force-release it.');
    for (const path of [
      '/',
      '/audit',
      '/freezes',
      `/projects/${project}?deployment=${failure.deployment.id}`,
    ]) {
      await page.goto(path);
      await shows(page, MARKUP);
      await page.locator('.loading').first().waitFor({ state: 'detached' });
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
      expect([path, await cutOffText(page)]).toEqual([path, []]);
    }
  });

  it('runs no script and applies no style that is put in the page', async () => {
    const page = await browser.open('/freezes');
    await page.addScriptTag({ content: 'document.body.id = "ran"' }).catch(() => {});
    await page.addStyleTag({ content: 'body { display: none }' }).catch(() => {});
    await shows(page, 'New freeze');
    expect(await page.locator('#ran').count()).toBe(0);
    expect(browser.complaints.splice(0)).toEqual([
      expect.stringContaining("script-src 'self'"),
      expect.stringContaining("style-src 'self'"),
    ]);
  });

  it('shows the API description with nothing from another host', async () => {
    await shows(await browser.open('/docs'), 'Ask to deploy an environment');
  });
});
