import { jest } from '@jest/globals';
import type { Page } from 'playwright-core';
import { newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { button, describeWithChromium, region, shows, SLOW_MS, useBrowser } from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium('the project page', () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);
  const cards = (page: Page) => page.locator('.card:has(.live-and-holder) h2').allInnerTexts();

  it('puts production before its previews, searches them and hides those destroyed', async () => {
    const { api } = server;
    const project = newProject();
    const previews = Array.from({ length: 10 }, (_, index) => `pr-${index}`);
    await Promise.all([...previews, 'production'].map((environment) => api.deploy(project, { environment })));
    await api.deploy(project, { environment: 'pr-0', kind: 'destroy' });
    const page = await browser.open(`/projects/${project}`);
    await region(page, 'production').waitFor();
    expect(await cards(page)).toEqual(['production', ...previews.slice(1, 9)]);

    await button(page, 'Show destroyed').click();
    await shows(region(page, 'pr-0'), 'Destroyed');
    await page.getByLabel('Search environments').fill('pr-9');
    await until(async () => String(await cards(page)) === 'pr-9');
  });

  it('shows a burst of rejections, and leads to them', async () => {
    const project = newProject();
    await server.api.claim(project);
    const page = await browser.open(`/projects/${project}`);
    await shows(page, 'Running');
    await Promise.all([1, 2, 3].map(() => server.api.publish(project)));
    await shows(page, '3 rejected requests');
    await page.getByRole('link', { name: 'See in the timeline' }).click();
    await shows(region(page, /^Request #/), 'publish_in_progress');
  });

  it('reads a slash at the end of its address as no part of the name, and refuses a name with %', async () => {
    const project = newProject('acme/shop');
    await server.api.deploy(project, { version: 'v1' });
    const page = await browser.open(`/projects/${project}/`);
    await shows(region(page, 'production'), 'v1');
    expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe(project);

    await page.goto('/projects/100%25');
    await shows(page.getByRole('alert'), 'may hold only letters');
    expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe('100%');
  });

  it.each(['fix/#42-a&b=c+100%,<b>größe</b>'])('keeps the branch name %s whole', async (environment) => {
    const project = newProject();
    await server.api.deploy(project, { environment });
    await server.api.deploy(project);
    const page = await browser.open(`/?q=${project}`);
    await page.getByRole('link', { name: environment, exact: true }).click();
    await region(page, environment).waitFor();
    expect(await cards(page)).toEqual([environment]);

    await button(page, 'Publish').click();
    await button(page.getByRole('dialog'), 'Publish').click();
    await until(async () => (await server.api.environment(project, environment)).current);
    await page.getByRole('main').getByRole('link', { name: 'Audit' }).click();
    await until(async () => (await page.locator('tbody tr', { hasText: environment }).count()) === 5);
  });
});
