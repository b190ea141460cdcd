import { jest } from '@jest/globals';
import type { Page } from 'playwright-core';
import { bodyOf, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import {
  button,
  confirm,
  describeWithChromium,
  openTab,
  region,
  shows,
  SLOW_MS,
  syncClock,
  useBrowser,
} from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium('deploying from the dashboard', () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);
  const followed = (page: Page) => region(page, /^Deployment of/);
  const currentOf = (project: string) => until(async () => (await server.api.environment(project)).current);

  it('starts one deployment for three tabs that publish together, and all three follow it to success', async () => {
    const { api, clock } = server;
    const project = newProject();
    const profile = await browser.profile();
    const tabs = await Promise.all([1, 2, 3].map(() => openTab(profile, `/projects/${project}`)));
    for (const tab of tabs) {
      await button(tab, 'Publish').click();
      await tab.getByLabel('Version').fill('v1');
      await tab.getByLabel('Link name').fill(project);
    }
    await Promise.all(tabs.map((tab) => confirm(tab, 'Publish')));

    const deployment = await currentOf(project);
    for (const tab of tabs) await shows(followed(tab), deployment.id);
    clock.advance(5);
    await syncClock(tabs[0]!);
    await shows(followed(tabs[0]!), `shiplock worker --project ${project}`);

    const claim = bodyOf(await api.start({ deployment }));
    await api.heartbeat(claim, 'Uploading');
    for (const tab of tabs) await shows(followed(tab), 'Uploading');
    await api.complete(claim);
    for (const tab of tabs) {
      await shows(followed(tab), 'Succeeded');
      expect(await tab.locator('[role=alert], dialog').count()).toBe(0);
      expect(await followed(tab).innerText()).not.toMatch(/error|fail|not started/i);
    }
    const joined = await Promise.all(tabs.map((tab) => tab.getByText('was already publishing').count()));
    expect(joined.sort()).toEqual([0, 1, 1]);
    expect(await api.audit(project, { type: 'PublishRejected' })).toHaveLength(2);
    expect(await api.audit(project, { type: 'DeploymentClaimed' })).toHaveLength(1);
  });

  it('says so when the deployment that a publish follows has another version, and offers to queue', async () => {
    const project = newProject('acme/shop');
    await server.api.claim(project, { version: 'v1', actor: 'ci' });
    const page = await browser.open(`/projects/${encodeURIComponent(project)}`);
    await button(page, 'Publish').click();
    await confirm(page, 'Publish', { Version: 'v2' });
    await shows(page, 'Your version, v2, was not started.');
    await button(page, 'Publish mine next').click();
    await confirm(page, 'Publish');
    await shows(region(page, 'Deployment of v2 to production'), 'Queued');
    expect((await server.api.environment(project)).queue).toMatchObject([
      { version: 'v2', runBy: 'orchestrator' },
    ]);
  });

  it.each(['task', 'destroy'])('does not take a running %s of the version for its publish', async (kind) => {
    const project = newProject();
    await server.api.claim(project, { version: 'v9', kind });
    const page = await browser.open(`/projects/${project}`);
    await button(page, 'Publish').click();
    await confirm(page, 'Publish', { Version: 'v9' });
    await shows(page, 'Your version, v9, was not started.');
    expect(await page.getByText('already publishing').count()).toBe(0);
  });

  it('says before and after a publish whether a worker is missing or only busy', async () => {
    const project = newProject();
    const page = await browser.open(`/projects/${project}`);
    await button(page, 'Publish').click();
    await shows(page.getByRole('dialog'), 'No worker is connected.');
    await shows(page.getByRole('dialog'), `shiplock worker --project ${project}`);
    bodyOf(await server.api.send('POST', '/v1/workers', { holder: 'w', project, busy: true }));
    await confirm(page, 'Publish');
    await shows(followed(page), 'Waiting for a busy worker.');
    await shows(followed(page), 'Worker busy');
  });

  it('asks for another link name when another project has it', async () => {
    const [owner, project] = [newProject(), newProject()];
    await server.api.deploy(owner, { slug: owner });
    const page = await browser.open(`/projects/${project}`);
    await button(page, 'Publish').click();
    await confirm(page, 'Publish', { 'Link name': owner });
    await shows(page, 'Choose a different one.');
    await confirm(page, 'Publish', { 'Link name': project });
    expect(await currentOf(project)).toMatchObject({ slug: project });
  });

  it('cancels, force-releases, rolls back and freezes, each with its reason', async () => {
    const { api } = server;
    const project = newProject();
    await api.deploy(project, { version: 'v1' });
    await api.deploy(project, { version: 'v2', metadata: { image: 'two' } });
    const claim = await api.claim(project, { version: 'v3' });
    const page = await browser.open(`/projects/${project}`);
    const card = region(page, 'production');

    await button(card, 'Cancel').click();
    await confirm(page, 'Cancel the deployment');
    expect(await api.deployment(claim)).toMatchObject({ cancelRequested: false });
    await confirm(page, 'Cancel the deployment', { Reason: 'Wrong branch' });
    await shows(card, 'admin has asked it to stop: Wrong branch');

    await button(card, 'Force-release').click();
    await confirm(page, 'Force-release', { Reason: 'The runner is gone' });
    await shows(card, 'Nothing is deploying.');
    expect(await api.audit(project, { type: 'DeploymentAbandoned' })).toMatchObject([
      { data: { note: 'The runner is gone' } },
    ]);

    await button(card, 'Freeze').click();
    await confirm(page, 'Freeze', { Reason: 'Incident' });
    await shows(card, 'Frozen until lifted by admin: Incident');

    await button(card, 'Roll back').click();
    await confirm(page, 'Roll back', { Reason: 'Errors', 'Why it must pass the freeze': 'It is the fix' });
    expect(await currentOf(project)).toMatchObject({
      version: 'v2',
      override: 'It is the fix',
      metadata: { image: 'two' },
      rollbackReason: 'Errors',
    });

    await button(card, 'Lift').click();
    await confirm(page, 'Lift the freeze');
    await until(async () => (await api.environment(project)).freezes.length === 0);
  });

  it.each([
    ['viewer', []],
    ['deployer', ['Freeze', 'Roll back', 'Publish', 'Cancel']],
  ])('offers a %s only what the role allows', async (role, expected) => {
    const project = newProject();
    await server.api.deploy(project);
    await server.api.claim(project);
    const { token } = await server.api.withToken(role, { projects: [project] });
    const card = region(await browser.open(`/projects/${project}`, { token }), 'production');
    await shows(card, 'Running');
    expect((await card.getByRole('button').allInnerTexts()).map((text) => text.trim())).toEqual(expected);
  });
});
