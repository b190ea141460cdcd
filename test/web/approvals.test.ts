import { jest } from '@jest/globals';
import type { Page } from 'playwright-core';
import { deploymentAddress } from '../../src/wording/index.js';
import { review, setPolicies } from '../policies/calls.js';
import { type Api, bodyOf, newProject } from '../support/api.js';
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

const MARKUP = '<img src=x onerror=alert(1)>';

describeWithChromium('approvals and promotion in the dashboard', () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);
  let project: string;
  const people: Record<string, { api: Api; token: string }> = {};

  beforeAll(async () => {
    for (const person of ['ana', 'bob', 'eve']) {
      const body = {
        name: person,
        role: 'deployer',
        person,
        teams: [person === 'eve' ? 'sales' : 'release'],
      };
      const { token } = bodyOf(await server.api.send('POST', '/v1/tokens', body));
      people[person] = { token, api: server.api.as(token) };
    }
  });

  /** v1 is live in production and v2 in staging. Production needs staging and one approval. */
  beforeEach(async () => {
    project = newProject();
    await server.api.deploy(project, { version: 'v1', metadata: { image: 'old', region: 'eu' } });
    await stage('v2');
    await needApprovals(1);
  });
  afterEach(async () => {
    for (const deployment of (await server.api.environment(project)).queue)
      await server.api.cancel({ deployment });
  });

  const stage = (version: string, image = MARKUP) =>
    server.api.deploy(project, { environment: 'staging', version, metadata: { image, region: 'eu' } });
  const needApprovals = (count: number) =>
    setPolicies(server.api, {
      ...{ name: project, project, environment: 'production' },
      ...{ after: { environment: 'staging' }, approvals: { count, from: ['team:release'] } },
    });
  const ask = (api = server.api) =>
    api.claim(project, { from: 'staging', actor: 'ci', runBy: 'orchestrator' });
  const openAs = (person: string, path: string, options = {}) =>
    browser.open(path, { token: people[person]!.token, ...options });
  const card = (page: Page) => region(page, `v2 for ${project} in production`);
  const cells = (page: Page) => page.getByRole('dialog').locator('del, ins').allInnerTexts();

  it('shows a new request with all that it would change, and takes one approval for a double click', async () => {
    await needApprovals(2);
    const page = await openAs('bob', '/approvals');
    await shows(page, 'Nothing is waiting for approval.');
    const claim = await ask();
    await page.getByRole('link', { name: /^Approvals\s*1\s*waiting, 1 for you/ }).waitFor();
    await shows(card(page), 'ci via token admin');
    await shows(card(page), /It succeeded .*v2 is live there/);
    await review(people.ana!.api, 'approve', claim, { reason: 'read the diff' });
    await shows(card(page), /ana.*read the diff/);
    await shows(card(page), `1 approval from team:release (policy ${project})`);

    await button(page, 'Approve').click();
    expect(await cells(page)).toEqual(['"v1"', '"v2"', '"old"', JSON.stringify(MARKUP)]);
    let sent = 0;
    await page.route('**/approve', (route) => (sent++, route.continue()));
    await page.getByLabel('Reason').fill('fine');
    await button(page.getByRole('dialog'), 'Approve').evaluate((it: HTMLElement) => (it.click(), it.click()));
    await shows(page, 'Nothing is waiting for approval.');
    expect(sent).toBe(1);
    await page.getByRole('link', { name: 'Open the deployment' }).click();
    await shows(region(page, /^Deployment of v2/), /bob.*fine/);
    await shows(region(page, /^Deployment of v2/), new RegExp(`${project} revision \\d+`));
    expect((await server.api.deployment(claim)).status).toBe('claimed');
  });

  it("lets an approver act at a webhook's link after signing in, and tells others why they cannot", async () => {
    const claim = await ask(people.ana!.api);
    const link = deploymentAddress(project, claim.deployment.id);
    for (const [person, why] of [
      ['ana', 'This request is your own'],
      ['eve', '"eve" is not among those who may approve it'],
    ] as const) {
      const page = await openAs(person, link);
      await shows(page, why);
      expect(await page.getByRole('button', { name: /Approve|Decline/ }).count()).toBe(0);
    }
    const page = await browser.open(link, { token: null });
    await page.getByLabel('API token').fill(people.bob!.token);
    await button(page, 'Sign in').click();
    await button(page, 'Decline').click();
    await confirm(page, 'Decline', { Reason: 'not during the sale' });
    await shows(region(page, /^Deployment of v2/), 'Declined by bob (not during the sale).');
    expect((await server.api.deployment(claim)).approval.state).toBe('declined');
  });

  it('says when the environments or the request change under an open dialog', async () => {
    const claim = await ask();
    const page = await openAs('bob', '/approvals');
    await button(page, 'Approve').click();
    const dialog = page.getByRole('dialog');
    await stage('v3');
    await shows(dialog, 'An environment has changed since you opened this.');
    await shows(dialog, 'v3 is live there');
    expect(await button(dialog, 'Approve').isDisabled()).toBe(true);
    await button(dialog, 'I have read it again').click();
    expect(await button(dialog, 'Approve').isDisabled()).toBe(false);

    await server.api.cancel(claim, 'wrong build');
    await shows(dialog, 'Cancelled by admin: wrong build');
    expect(await button(dialog, 'Approve').isDisabled()).toBe(true);
  });

  it('says so when an approval arrives too late', async () => {
    const claim = await ask();
    const page = await openAs('bob', '/approvals');
    await button(page, 'Approve').click();
    await page.route('**/approve', async (route) => {
      await review(people.ana!.api, 'decline', claim, { reason: 'no' });
      await route.continue();
    });
    await confirm(page, 'Approve');
    await shows(page.getByRole('dialog'), 'Too late: your answer was not recorded.');
    await shows(page.getByRole('dialog'), 'Declined by ana (no).');
  });

  it('promotes the version that was shown, for a worker to run once it is approved', async () => {
    const page = await openAs('ana', `/projects/${project}`);
    await shows(region(page, 'production'), `Policies: ${project}`);
    await button(page, 'Promote v2 to production').click();
    await shows(page.getByRole('dialog'), 'No worker is connected.');
    await shows(page.getByRole('dialog'), 'Needs 1 approval from team:release.');
    await confirm(page, 'Promote');
    await shows(region(page, /^Deployment of v2/), 'This request is your own');
    expect((await server.api.environment(project)).queue).toMatchObject([
      {
        ...{ version: 'v2', metadata: { image: MARKUP }, promotedFrom: { environment: 'staging' } },
        ...{ runBy: 'orchestrator', waitingFor: 'approval' },
      },
    ]);
    await button(page, 'Promote v2 to production').waitFor({ state: 'detached' });
    await page.goto(`/?q=${project}`);
    await shows(region(page, 'In progress'), 'Waiting for 1 approval from team:release');
  });

  it('promotes nothing if staging changes, whether or not the page has heard of it', async () => {
    const page = await browser.open(`/projects/${project}`);
    const dialog = page.getByRole('dialog');
    await button(page, 'Promote v2 to production').click();
    await stage('v2', 'rebuilt');
    await shows(dialog, 'v2 is live there with other metadata');
    expect(await button(dialog, 'Promote').isDisabled()).toBe(true);

    await page.reload();
    await button(page, 'Promote v2 to production').click();
    await page.route('**/publish', (route) => stage('v3').then(() => route.continue()));
    await confirm(page, 'Promote');
    await shows(dialog, 'Nothing was promoted. staging has changed since you opened this: v3 is live there.');
    expect(await server.api.environment(project)).toMatchObject({ current: null, queue: [] });
  });

  it('lets an admin override the policies, and shows that and a refusal in the audit log', async () => {
    expect((await server.api.publish(project, { version: 'v9' })).body.code).toBe('policy_denied');
    const page = await browser.open(`/projects/${project}`);
    await button(page, 'Promote v2 to production').click();
    await page.getByLabel('Override the policies').check();
    await confirm(page, 'Promote', { 'Why it must pass them': 'outage' });
    await shows(region(page, /^Deployment of v2/), 'outage');
    await page.goto(`/audit?project=${project}`);
    await shows(page.getByRole('row', { name: 'Policy overridden' }), `${project} (approvals)`);
    await shows(page.getByRole('row', { name: 'policy_denied' }), 'Version v9 has not succeeded in staging');
  });

  it.each([
    ['light', 1280],
    ['dark', 320],
  ] as const)('keeps markup as text, fits and passes axe: %s, %i px', async (colorScheme, width) => {
    await ask();
    const page = await openAs('bob', '/approvals', { colorScheme, viewport: { width, height: 800 } });
    await shows(card(page), MARKUP);
    expect(await layoutFaults(page)).toEqual([]);
    await button(page, 'Approve').click();
    expect(await layoutFaults(page)).toEqual([]);
  });
});
