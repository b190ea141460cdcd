import { jest } from '@jest/globals';
import { readFile } from 'node:fs/promises';
import type { Page } from 'playwright-core';
import { bodyOf, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { button, confirm, describeWithChromium, openTab, shows, SLOW_MS, useBrowser } from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium('the audit page', () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);
  const events = (page: Page) => page.locator('tbody .event').allInnerTexts();
  const lists = (page: Page, expected: string[]) =>
    until(async () => String(await events(page)) === String(expected));

  async function download(page: Page) {
    await page.getByLabel('Format').selectOption('jsonl');
    const [file] = await Promise.all([page.waitForEvent('download'), confirm(page, 'Download')]);
    const lines = (await readFile(await file.path(), 'utf8')).trim().split('\n');
    return lines.map((line) => JSON.parse(line));
  }

  it('finds an actor and a token with one box, and lists a cancel under who made it', async () => {
    const project = newProject();
    const oncall = await server.api.withToken('admin');
    const { name } = bodyOf(await oncall.get('/v1/whoami'));
    await oncall.cancel(await server.api.claim(project, { actor: 'Alice' }));
    const page = await browser.open(`/audit?project=${project}`);
    await page.getByLabel('Actor or token').fill('Alice');
    await button(page, 'Filter').click();
    await lists(page, ['Claimed', 'Requested']);
    await page.getByLabel('Actor or token').fill('ali');
    await button(page, 'Filter').click();
    await page.getByText('needs one whole name').waitFor();
    await page.getByLabel('Actor or token').fill(name);
    await button(page, 'Filter').click();
    await lists(page, ['Asked to stop']);
    expect(await page.locator('tbody').innerText()).not.toContain('Alice');
  });

  it('says on the page and before a download that quarantined projects are left out', async () => {
    const context = await browser.profile();
    await context.route(/\/v1\/(audit|stats\/samples)/, (route) =>
      route.fulfill({ json: { items: [], next: null, quarantined: ['blog'] } }),
    );
    const page = await openTab(context, '/audit');
    await shows(page, 'views are damaged: blog');
    await button(page, 'Download').click();
    await shows(page.getByRole('dialog'), 'views are damaged: blog');
    await page.goto('/insights/samples');
    await shows(page, 'views are damaged: blog');
  });

  it('shows both numbers of an outdated request', async () => {
    const project = newProject();
    await server.api.deploy(project, { sequence: 24 });
    await server.api.publish(project, { sequence: 2 });
    const page = await browser.open(`/audit?project=${project}&type=PublishRejected`);
    await shows(page.locator('tbody'), '2 against 24');
  });

  it('downloads with the filters that were typed but not applied, and says so', async () => {
    const project = newProject();
    await server.api.deploy(project);
    const page = await browser.open('/audit');
    await page.getByRole('textbox', { name: 'Project' }).fill(project);
    await button(page, 'Download').click();
    await shows(page.getByRole('dialog'), project);
    expect((await download(page)).map((item) => item.project)).toEqual([project, project, project]);
  });

  it('downloads a paused list as it stands', async () => {
    const project = newProject();
    const claim = await server.api.claim(project);
    const page = await browser.open(`/audit?project=${project}`);
    await Promise.all([shows(page, 'Connected'), lists(page, ['Claimed', 'Requested'])]);
    await button(page, 'Pause').click();
    await server.api.complete(claim);
    await button(page, 'Download').click();
    await shows(page.getByRole('dialog'), 'where the list is paused');
    expect((await download(page)).map((item) => item.type)).toEqual([
      'PublishRequested',
      'DeploymentClaimed',
    ]);
    expect(await events(page)).toEqual(['Claimed', 'Requested']);
  });
});
