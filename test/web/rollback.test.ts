import { jest } from '@jest/globals';
import type { Page } from 'playwright-core';
import { newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { button, confirm, describeWithChromium, region, shows, SLOW_MS, useBrowser } from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium('rolling back from the dashboard', () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);
  const target = (page: Page) => page.getByLabel('Roll back to');
  const selected = (page: Page) => target(page).locator('option:checked').innerText();
  const rollbackOf = (project: string) =>
    until(async () => {
      const { current, queue } = await server.api.environment(project);
      return [current, ...queue].find((each) => each?.rollbackTo);
    });

  async function withVersions(...versions: string[]) {
    const project = newProject();
    for (const version of versions) await server.api.deploy(project, { version });
    return project;
  }

  async function openDialog(project: string) {
    const page = await browser.open(`/projects/${project}`);
    await button(page, 'Roll back').click();
    return page;
  }

  it('preselects the last good version after a failure and many tasks, and logs the reason', async () => {
    const project = await withVersions('v1', 'v2');
    await server.api.complete(await server.api.claim(project, { version: 'v3' }), 'failed');
    for (let run = 0; run < 50; run++) await server.api.deploy(project, { kind: 'task' });
    const page = await openDialog(project);
    expect(await selected(page)).toBe('v2 (the last good version)');
    await target(page).locator('option', { hasText: /^v1 / }).waitFor({ state: 'attached' });
    await confirm(page, 'Roll back', { Reason: 'Checkout is broken' });
    expect(await rollbackOf(project)).toMatchObject({ version: 'v2', rollbackReason: 'Checkout is broken' });
    await shows(region(page, /^Deployment of/), 'Checkout is broken');
    await page.goto(`/audit?project=${project}`);
    await shows(page, 'Checkout is broken');
  });

  it('asks again when the environment changes while it is open', async () => {
    const project = await withVersions('v1', 'v2');
    const page = await openDialog(project);
    expect(await selected(page)).toBe('v1 (the last good version)');
    await server.api.deploy(project, { version: 'v3' });
    await shows(page, 'The environment has changed');
    expect(await selected(page)).toBe('Choose a version');
    await target(page).selectOption({ label: 'v2 (the last good version)' });
    await confirm(page, 'Roll back', { Reason: 'Errors' });
    expect(await rollbackOf(project)).toMatchObject({ version: 'v2' });
  });

  it('preselects nothing while a deploy runs, and can ask that deploy to stop', async () => {
    const project = await withVersions('v1', 'v2');
    const running = await server.api.claim(project, { version: 'v3' });
    const page = await openDialog(project);
    await shows(page, 'cannot tell which version is the bad one');
    expect(await selected(page)).toBe('Choose a version');
    await target(page).selectOption({ label: 'v2' });
    await page.getByLabel('Ask v3 to stop').check();
    await confirm(page, 'Roll back', { Reason: 'Errors' });
    expect(await rollbackOf(project)).toMatchObject({ version: 'v2' });
    expect(await server.api.deployment(running)).toMatchObject({ cancelRequested: true });
  });

  it('asks for no override when the freeze lets rollbacks pass', async () => {
    const project = await withVersions('v1', 'v2');
    await server.api.send('PUT', `/v1/freezes/${project}`, {
      reason: 'Incident',
      project,
      allowRollbacks: true,
    });
    await confirm(await openDialog(project), 'Roll back', { Reason: 'Errors' });
    expect(await rollbackOf(project)).toMatchObject({ version: 'v1', override: null });
  });
});
