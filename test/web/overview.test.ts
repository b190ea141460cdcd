import { jest } from '@jest/globals';
import { bodyOf, newProject } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { button, describeWithChromium, region, shows, SLOW_MS, useBrowser } from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium('the overview', () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);

  it('lists what went wrong for someone who comes later, with a total', async () => {
    const { api, clock } = server;
    const prefix = newProject();
    await api.claim(`${prefix}-task`, { kind: 'task', version: 'migrate' });
    await api.claim(`${prefix}-unstarted`, { runBy: 'orchestrator' });
    await api.claim(`${prefix}-held`, { holdOnAbandon: true });
    await api.complete(await api.claim(`${prefix}-failed`), 'failed', { error: 'Out of memory' });
    await api.deploy(`${prefix}-fine`);
    clock.advance(301);
    await until(async () => bodyOf(await api.get(`/v1/attention?project=${prefix}*`)).total === 4);

    const page = await browser.open(`/?q=${prefix}`);
    const row = (name: string) =>
      region(page, 'Needs attention').getByRole('row', { name: `${prefix}-${name}` });
    await shows(row('task'), 'task migrate');
    await shows(row('unstarted'), 'No orchestrator started it.');
    await shows(row('held'), 'Check the target, then force-release it.');
    await shows(row('failed'), 'Out of memory');
    const total = page.locator('.totals > div', { hasText: 'Needs attention' }).getByRole('definition');
    expect(await total.innerText()).toBe('4');

    await api.deploy(`${prefix}-failed`);
    await shows(total, '3');
  });

  it('says why a live version is uncertain, and never calls it Live', async () => {
    const { api } = server;
    const prefix = newProject();
    for (const name of ['cancelled', 'late']) await api.deploy(`${prefix}-${name}`, { version: 'v1' });
    await api.complete(await api.claim(`${prefix}-cancelled`), 'cancelled');
    const late = await api.claim(`${prefix}-late`);
    await api.forceRelease(late);
    await api.complete(late);

    const idle = region(await browser.open(`/?q=${prefix}`), 'Idle');
    await shows(idle.getByRole('row', { name: `${prefix}-cancelled` }), 'was cancelled after it had started');
    await shows(
      idle.getByRole('row', { name: `${prefix}-late` }),
      'reported a result after it had lost its claim',
    );
    expect(await idle.locator('.badge').allInnerTexts()).toEqual(['Uncertain', 'Uncertain']);
  });

  it('puts the silent holder with the least time left first', async () => {
    const prefix = newProject();
    for (const [name, leaseSeconds] of Object.entries({ a: 900, b: 400, c: 600 }))
      await server.api.claim(`${prefix}-${name}`, { leaseSeconds });
    server.clock.advance(200);
    const busy = region(await browser.open(`/?q=${prefix}`), 'In progress');
    await shows(busy, 'Silent');
    expect(await busy.locator('.place a:first-child').allInnerTexts()).toEqual(
      ['b', 'c', 'a'].map((name) => `${prefix}-${name}`),
    );

    await server.api.claim(`${prefix}-healthy`);
    await shows(busy, `${prefix}-healthy`);
    await busy.page().getByRole('searchbox').fill('silent');
    await busy.getByText(`${prefix}-healthy`).waitFor({ state: 'detached' });
    await shows(busy, `${prefix}-b`);
  });

  it("finds a row by its own words, and says when there's none", async () => {
    const project = newProject();
    await server.api.deploy(project, { environment: 'feat/größe', version: 'v7.1', actor: 'Müller' });
    await server.api.deploy(project);
    const page = await browser.open('/');
    for (const words of ['müller', `${project} feat/größe`, 'v7.1 by MÜLLER']) {
      await page.getByRole('searchbox').fill('100%');
      await shows(page, 'Nothing matches “100%”.');
      await page.getByRole('searchbox').fill(words);
      await shows(page, 'feat/größe');
      expect(await page.locator('tbody tr').count()).toBe(1);
    }
  });

  it('tells a token whose scope matches nothing just that', async () => {
    const { token } = await server.api.withToken('viewer', { projects: ['typo*'] });
    const page = await browser.open('/', { token });
    await shows(page, 'sees only the projects typo*');
    expect(await page.getByText('Nothing has been deployed').count()).toBe(0);
  });

  it('searches and pages, with both in the address', async () => {
    const prefix = newProject();
    await Promise.all(
      Array.from({ length: 52 }, (_, index) => server.api.deploy(`${prefix}-${100 + index}`)),
    );
    const page = await browser.open('/');
    await region(page, 'Idle').waitFor();
    await page.keyboard.press('/');
    await page.keyboard.type(prefix.toUpperCase());
    await page.waitForURL(`**/?q=${prefix.toUpperCase()}`);
    await shows(page, `${prefix}-149`);
    await button(page, 'Next').click();
    await page.reload();
    await shows(page, `${prefix}-151`);
    expect(await region(page, 'Idle').locator('tbody tr').count()).toBe(2);
  });
});
