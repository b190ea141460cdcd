import { jest } from '@jest/globals';
import { bodyOf, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { button, confirm, describeWithChromium, region, shows, SLOW_MS, useBrowser } from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium('freezing from the dashboard', () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);
  const freezeOf = (project: string) =>
    until(async () =>
      bodyOf(await server.api.get('/v1/freezes')).items.find((each: any) => each.project === project),
    );

  async function openNewFreeze(project: string) {
    const page = await browser.open('/freezes', { timezoneId: 'Europe/Berlin' });
    await button(page, 'New freeze').click();
    await page.getByLabel('Projects').fill(project);
    return page;
  }

  it('ends a freeze at a chosen time, and shows its year', async () => {
    const project = newProject();
    const page = await openNewFreeze(project);
    await page.getByLabel('How long').selectOption('Until a chosen time');
    await confirm(page, 'Freeze', { Reason: 'Holidays', Ends: '2028-01-03T09:00' });
    expect(await freezeOf(project)).toMatchObject({ from: null, until: '2028-01-03T08:00:00.000Z' });
    await shows(page.getByRole('row', { name: project }), 'Jan 3, 2028, 09:00');
  });

  it('repeats a freeze every week, and lets rollbacks pass it', async () => {
    const project = newProject();
    const page = await openNewFreeze(project);
    await page.getByLabel('How long').selectOption('Every week');
    await page.getByLabel('Starts on').selectOption('Thursday');
    await page.getByLabel('Let rollbacks pass').check();
    await confirm(page, 'Freeze', { Reason: 'Weekend', 'Ends at': '07:30' });
    expect(await freezeOf(project)).toMatchObject({
      weekly: { from: 'thu 16:00', until: 'mon 07:30', timeZone: 'Europe/Berlin' },
      allowRollbacks: true,
    });
  });

  it('warns of a pattern that matches nothing, and takes no field of spaces', async () => {
    const project = newProject();
    await server.api.deploy(project);
    const page = await openNewFreeze(`${project}x*`);
    await shows(page, 'No environment matches these patterns.');
    await confirm(page, 'Freeze', { Reason: 'Typo', Projects: '  ' });
    expect(await page.locator('input:invalid').count()).toBe(1);
    await page.getByLabel('Projects').fill(`${project}*`);
    await shows(page, `It covers ${project} in production.`);
    expect((await server.api.environment(project)).freezes).toEqual([]);
  });

  it('says what a freeze is for and what it covers before lifting it from a project page', async () => {
    const environment = newProject('env');
    await server.api.send('PUT', '/v1/freezes/company', { reason: 'Black Friday', environment });
    const page = await browser.open(`/projects/${newProject()}?environment=${environment}`);
    await button(page, 'Lift').click();
    const dialog = page.getByRole('dialog');
    await shows(dialog, 'Black Friday');
    await shows(dialog, 'This lifts it from every project that it covers.');
  });

  it('lets a deployer set a freeze and lift that one alone', async () => {
    const project = newProject();
    await server.api.send('PUT', `/v1/freezes/${project}`, { reason: 'By an admin', project });
    const { token } = await server.api.withToken('deployer', { projects: [project] });
    const page = await browser.open(`/projects/${project}`, { token });
    const card = region(page, 'production');
    await button(card, 'Freeze').click();
    await confirm(page, 'Freeze', { Reason: 'Mine' });
    await button(card.getByRole('status').filter({ hasText: 'Mine' }), 'Lift').waitFor();
    await button(card, 'Lift').click();
    await confirm(page, 'Lift the freeze');
    await card.getByText('Mine').waitFor({ state: 'detached' });
    expect((await server.api.environment(project)).freezes).toMatchObject([{ reason: 'By an admin' }]);
  });
});
