import { jest } from '@jest/globals';
import type { Page } from 'playwright-core';
import { deploymentAddress } from '../../src/wording/index.js';
import { setPolicies } from '../policies/calls.js';
import { bodyOf, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import {
  button,
  confirm,
  describeWithChromium,
  layoutFaults,
  region,
  shows,
  SLOW_MS,
  useBrowser,
} from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium('policies in the dashboard', () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);
  let project: string;
  beforeEach(() => void (project = newProject()));

  const stored = async (name = project) =>
    bodyOf(await server.api.get('/v1/policies')).items.find((policy: any) => policy.name === name);
  const tokenFor = async (role: string, more = {}) =>
    bodyOf(await server.api.send('POST', '/v1/tokens', { name: newProject(role), role, ...more })).token;
  const changes = (page: Page) => page.getByRole('dialog').locator('del, ins').allInnerTexts();
  const closed = (page: Page) => page.getByRole('dialog').waitFor({ state: 'detached' });

  it('tries a new policy on history before it is saved, also on a phone in the dark', async () => {
    const { api, clock } = server;
    await api.deploy(project, { environment: 'staging', version: 'v1' });
    await api.deploy(project, { version: 'v1' });
    await api.deploy(project, { version: 'hotfix' });
    clock.advance(60);
    const page = await browser.open('/policies', {
      colorScheme: 'dark',
      viewport: { width: 320, height: 700 },
    });
    const dialog = page.getByRole('dialog');
    await button(page, 'New policy').click();
    await dialog.getByLabel('Name', { exact: true }).fill(project);
    await confirm(page, 'Review', {
      Projects: 'no spaces',
      'Approvals needed': '1',
      'Must first': 'staging',
    });
    await shows(dialog.getByRole('alert'), /^project: may hold only/);
    expect(await layoutFaults(page)).toEqual([]);

    await confirm(page, 'Review', { Projects: project });
    await shows(dialog, '1 request would have been refused');
    await shows(dialog, 'Version hotfix has not succeeded in staging');
    await shows(dialog, '1 request would have waited for approval');
    expect(await layoutFaults(page)).toEqual([]);
    expect(await stored()).toBeUndefined();

    await button(dialog, 'Go back').click();
    await confirm(page, 'Review', { 'At least this long ago': '5' });
    await confirm(page, 'Save the policy');
    await shows(page.getByRole('row', { name: project }), 'succeeded in staging, at least 5 min earlier');
    await closed(page);
    expect(await stored()).toMatchObject({
      ...{ project, environment: 'production', approvals: { count: 1 } },
      after: { environment: 'staging', soakSeconds: 300 },
    });
    expect(await layoutFaults(page)).toEqual([]);
  });

  it('says how long a lock would have delayed requests', async () => {
    const { api, clock } = server;
    const migration = await api.claim(`${project}/db`);
    clock.advance(10);
    const web = await api.claim(`${project}/web`, { onConflict: 'queue' });
    clock.advance(90);
    for (const claim of [migration, web]) await api.complete(claim);
    clock.advance(60);
    const page = await browser.open('/policies');
    await button(page, 'New policy').click();
    await page.getByLabel('Name', { exact: true }).fill(project);
    await confirm(page, 'Review', { Projects: `${project}/*`, 'Exclusive locks': project });
    await shows(page, /1 request would have been delayed by a lock, for 1 min 3\d s in all/);
  });

  it("keeps every field through an edit, and saves over no one's change unseen", async () => {
    const policy = {
      ...{
        name: project,
        description: 'Ask in\n#releases',
        project,
        environment: '*',
        kinds: ['deploy', 'task'],
      },
      ...{ deployers: ['ana b, c', 'team:ci'], workers: ['worker-*'], onlyEnvironments: ['a,b', 'staging'] },
      ...{
        approvals: { count: 2, from: ['team:release'] },
        after: { environment: 'staging', soakSeconds: 90 },
      },
      ...{ requireSequence: true, holdOnAbandon: true, holdOnFailure: true },
      locks: { db: 'exclusive', cache: 'shared' },
    };
    await setPolicies(server.api, policy);
    const page = await browser.open('/policies');
    await button(page, `Edit ${project}`).click();
    await confirm(page, 'Review');
    await shows(page, 'there is nothing to save');
    await confirm(page, 'Review', { 'Who may hold': 'runner' });
    await shows(page, 'The policy covers no request');
    expect(await changes(page)).toEqual(['["worker-*"]', '["runner"]']);

    await setPolicies(server.api, { ...policy, workers: ['other'] });
    await confirm(page, 'Save the policy');
    await shows(page, 'admin has changed this policy since you opened it');
    expect(await changes(page)).toEqual(['["other"]', '["runner"]']);
    expect((await stored()).workers).toEqual(['other']);
    await confirm(page, 'Save the policy');
    await closed(page);
    expect(await stored()).toMatchObject({ ...policy, workers: ['runner'] });

    await button(page, 'New policy').click();
    await page.getByLabel('Name', { exact: true }).fill(project);
    await confirm(page, 'Review');
    await shows(page, `A policy named ${project} exists`);
  });

  it('lets a viewer read, and an admin change only what is within scope', async () => {
    const wide = `${project}-wide`;
    await setPolicies(
      server.api,
      { name: project, project, requireSequence: true },
      { name: wide, project: `${project}*`, holdOnFailure: true },
    );
    const viewer = await browser.open(`/projects/${project}`, { token: await tokenFor('viewer') });
    await viewer.getByRole('link', { name: 'See their rules' }).click();
    await shows(viewer, 'A deploy must carry a sequence.');
    expect(await viewer.locator('main').getByRole('button').count()).toBe(0);

    const page = await browser.open('/policies', { token: await tokenFor('admin', { projects: [project] }) });
    await shows(page.getByRole('row', { name: wide }), 'Beyond your scope');
    await button(page, `Edit ${project}`).click();
    await confirm(page, 'Review', { Projects: '*' });
    await shows(page.getByRole('alert'), 'reaches further');
    await button(page, 'Go back').click();
    await button(page, `Remove ${project}`).click();
    await confirm(page, 'Remove the policy');
    await closed(page);
    expect([await stored(), (await stored(wide)).name]).toEqual([undefined, wide]);
  });

  it('shows a hold after a failure, who waits for its lock, and who released it', async () => {
    const { api } = server;
    const locks = { [project]: 'exclusive' };
    await setPolicies(api, { name: project, project: `${project}/*`, holdOnFailure: true, locks });
    const migration = await api.claim(`${project}/db`, { version: 'm1' });
    const waiter = await api.claim(`${project}/web`, { onConflict: 'queue' });
    await api.complete(migration, 'failed', { error: 'syntax error' });
    const page = await browser.open(deploymentAddress(`${project}/web`, waiter.deployment.id));
    const panel = region(page, /^Deployment of/);
    await shows(panel, 'Awaits lock');
    await shows(panel, /did not succeed, and keeps .* until its hold is released/);

    await page.goto(deploymentAddress(`${project}/db`, migration.deployment.id));
    await button(panel, 'Release the hold').click();
    await confirm(page, 'Force-release', { Reason: 'repaired' });
    await shows(panel, /^Released by\s*admin: repaired$/);
    await button(panel, 'Release the hold').waitFor({ state: 'detached' });
  });

  it('says which rule cancelled a waiter, and blames no caller', async () => {
    const { api } = server;
    const holder = await api.claim(project);
    const waiter = await api.claim(project, { onConflict: 'queue' });
    await setPolicies(api, { name: project, project, requireSequence: true });
    await api.complete(holder);
    const panel = region(
      await browser.open(deploymentAddress(project, waiter.deployment.id)),
      /^Deployment of/,
    );
    await shows(panel, `The rule "requireSequence" of the policy "${project}" stops this.`);
    expect(await panel.innerText()).not.toMatch(/Cancelled by|Cancel asked by/);
  });
});
