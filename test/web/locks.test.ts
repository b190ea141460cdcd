import { jest } from '@jest/globals';
import { QUEUE, useDatabases } from '../locks/fixture.js';
import { useReplicas } from '../support/replica.js';
import { describeWithChromium, region, seriousViolations, shows, SLOW_MS, useBrowser } from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium('the page of locks', () => {
  const server = useReplicas();
  const nextDatabase = useDatabases(() => server.api, { holdOnFailure: true });
  const browser = useBrowser(() => server.api.url);

  it('shows holders and waiters, and follows them', async () => {
    const { lock, shop, migrate } = nextDatabase();
    const migration = await server.api.claim(migrate);
    await server.api.claim(shop, QUEUE);
    const page = await browser.open('/locks');
    const row = (project: string) => region(page, `Lock ${lock}`).getByRole('row', { name: project });
    await shows(row(migrate), 'Holding');
    await shows(row(shop), 'Waiting');
    await server.api.complete(migration, 'failed');
    await shows(row(migrate), 'Kept by a hold');
    expect(await seriousViolations(page)).toEqual([]);
    await page.goto(`/projects/${shop}`);
    await shows(region(page, 'production'), `${migrate} (production), run by admin, did not succeed`);
    await page.getByRole('link', { name: 'See the locks' }).click();
    await server.api.forceRelease(migration);
    await shows(row(shop), 'Holding');
  });
});
