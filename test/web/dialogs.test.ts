import { jest } from '@jest/globals';
import type { Page, Route } from 'playwright-core';
import { bodyOf, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { button, confirm, describeWithChromium, region, shows, SLOW_MS, useBrowser } from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium("the dashboard's dialogs", () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);

  /** Each dialog that would act twice if asked twice: its route, and how it is filled in. */
  const ACTIONS = [
    ['Publish', '**/publish', (page: Page) => page.getByLabel('If another').selectOption('queue')],
    ['Roll back', '**/rollback', (page: Page) => page.getByLabel('Reason').fill('Errors')],
    ['Freeze', '**/v1/freezes/*', (page: Page) => page.getByLabel('Reason').fill('Incident')],
  ] as const;

  async function openDialog(verb: string) {
    const project = newProject();
    for (const version of ['v1', 'v2']) await server.api.deploy(project, { version });
    const page = await browser.open(`/projects/${project}`);
    await button(page, verb).click();
    return { project, page, dialog: page.getByRole('dialog') };
  }

  /** How many deployments and freezes the page has left behind. */
  async function effectsOn(project: string) {
    const { current, queue, freezes } = await server.api.environment(project);
    return (current ? 1 : 0) + queue.length + freezes.length;
  }

  it.each(ACTIONS)('sends one %s for two clicks in one frame', async (verb, route, fill) => {
    const { project, page, dialog } = await openDialog(verb);
    let sent = 0;
    await page.route(route, (request) => (sent++, request.continue()));
    await fill(page);
    await button(dialog, verb).evaluate((submit: HTMLElement) => (submit.click(), submit.click()));
    await dialog.waitFor({ state: 'detached' });
    expect([sent, await effectsOn(project)]).toEqual([1, 1]);
  });

  it.each(ACTIONS)(
    'makes one %s of a request that is sent again after its answer was lost',
    async (verb, route, fill) => {
      const { project, page, dialog } = await openDialog(verb);
      await page.route(route, async (request) => {
        await request.fetch();
        await request.fulfill({
          status: 500,
          json: { code: 'internal_error', detail: 'The answer was lost.' },
        });
      });
      await fill(page);
      await confirm(page, verb);
      await shows(dialog, 'Sending it again is safe');
      await page.unroute(route);
      await confirm(page, 'Send it again');
      await dialog.waitFor({ state: 'detached' });
      expect(await effectsOn(project)).toBe(1);
    },
  );

  it('stays open until its request is answered, and shows the failure', async () => {
    const { page, dialog } = await openDialog('Publish');
    const held = new Promise<Route>((resolve) => void page.route('**/publish', resolve));
    await confirm(page, 'Publish', { 'Link name': 'no slug' });
    await shows(dialog, 'Waiting for the answer');
    expect(await button(dialog, 'Go back').isDisabled()).toBe(true);
    for (let presses = 0; presses < 3; presses++) await page.keyboard.press('Escape');
    await (await held).continue();
    await shows(dialog.getByRole('alert'), 'may hold only letters');
    await page.keyboard.press('Escape');
    await dialog.waitFor({ state: 'detached' });
  });

  it.each([
    ['Cancel', 'Cancel the deployment', 'nothing was cancelled'],
    ['Force-release', 'Force-release', 'nothing was released'],
  ])('says that %s came too late', async (opener, verb, words) => {
    const project = newProject();
    const claim = await server.api.claim(project, { version: 'v1' });
    const page = await browser.open(`/projects/${project}`);
    await button(page, opener).click();
    bodyOf(await server.api.complete(claim));
    await confirm(page, verb, { Reason: 'Wrong branch' });
    await shows(page.getByRole('dialog'), words);
    await shows(page.getByRole('dialog'), 'Succeeded');
  });

  it('says in the panel who cancelled or released, and why', async () => {
    const project = newProject();
    const released = await server.api.claim(project, { actor: 'alice' });
    const cancelled = await server.api.claim(project, { actor: 'alice', onConflict: 'queue' });
    await server.api.cancel(cancelled, 'Wrong branch');
    await server.api.forceRelease(released, 'The runner is gone');
    const page = await browser.open(`/projects/${project}?deployment=${cancelled.deployment.id}`);
    await shows(region(page, /^Deployment of/), 'Cancelled by admin: Wrong branch');
    await page.goto(`/projects/${project}?deployment=${released.deployment.id}`);
    await shows(region(page, /^Deployment of/), /Force-released by admin: .The runner is gone/);
  });
});
