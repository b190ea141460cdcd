import { jest } from '@jest/globals';
import { bodyOf } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import { button, confirm, describeWithChromium, region, shows, SLOW_MS, useBrowser } from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium('the dashboard after a recovery', () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);

  it('shows the pause and the doubt for what they are, and lets an admin end the pause', async () => {
    const { api } = server;
    for (const project of ['shop', 'blog']) await api.deploy(project, { version: 'v1' });
    bodyOf(await api.send('POST', '/v1/recovery', { reason: 'The disk was copied back.' }));

    const page = await browser.open('/?q=uncertain');
    const row = region(page, 'Needs attention').getByRole('row', { name: 'shop' });
    await shows(row, 'The store may have lost history');
    expect(await region(page, 'Idle').locator('.badge').allInnerTexts()).toEqual([
      'Uncertain',
      'Paused',
      'Uncertain',
      'Paused',
    ]);

    await page.goto('/freezes');
    await shows(page, /^Paused for a recovery until/);

    await page.goto('/projects/shop');
    await shows(region(page, 'production'), /^Paused for a recovery until/);
    await button(page, 'Publish').click();
    await shows(page.getByRole('dialog'), 'The disk was copied back.');
    expect(await page.getByLabel('Why it must pass').count()).toBe(0);
    await button(page, 'Go back').click();

    await button(page, 'End the pause').click();
    await confirm(page, 'End the pause', { Reason: 'No runner is busy' });
    await page.getByText('Paused for a recovery').waitFor({ state: 'detached' });
    expect((await api.environment('blog')).freezes).toHaveLength(1);

    await page.goto('/audit?project=shop');
    await shows(page.getByRole('row', { name: 'Recovery began' }), 'The disk was copied back.');
    await shows(page.getByRole('row', { name: 'Pause ended' }), 'No runner is busy');
    expect(await api.audit('blog', { type: 'RecoveryPauseEnded' })).toEqual([]);

    await api.deploy('shop');
    expect(bodyOf(await api.get('/v1/attention'))).toMatchObject({
      total: 1,
      items: [{ reason: 'uncertain', deployment: null, environment: { project: 'blog' } }],
    });
  });
});
