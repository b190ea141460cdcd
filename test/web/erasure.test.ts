import { jest } from '@jest/globals';
import { useReplicas } from '../support/replica.js';
import { button, describeWithChromium, seriousViolations, shows, SLOW_MS, useBrowser } from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium("a project's page", () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);

  it('erases the project once its name has been typed', async () => {
    await server.api.deploy('shop', { version: 'v-old' });
    const page = await browser.open('/projects/shop');
    await shows(page, 'v-old');
    await button(page, 'Erase this project').click();
    await page.getByLabel('Reason').fill('the customer left');
    await page.getByLabel("Type the project's name").fill('sho');
    expect(await button(page, 'Erase the project').isDisabled()).toBe(true);
    expect(await seriousViolations(page)).toEqual([]);
    await page.getByLabel("Type the project's name").fill('shop');
    await button(page, 'Erase the project').click();
    await shows(page, 'shop is erased, with 3 events');
    await page.getByText('v-old').first().waitFor({ state: 'detached' });
    expect(await server.api.audit('shop')).toMatchObject([{ data: { reason: 'the customer left' } }]);
  });
});
