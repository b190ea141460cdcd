import { jest } from '@jest/globals';
import { newProject } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { useReplicas } from '../support/replica.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { describeWithChromium, openTab, region, shows, SLOW_MS, syncClock, useBrowser } from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithChromium('the live dashboard', () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);
  const cleanUp = useCleanUp();

  it("shows a holder fall silent and be abandoned, by the server's clock and without a reload", async () => {
    const { api, clock } = server;
    const project = newProject();
    await api.claim(project, { version: 'v1', leaseSeconds: 3000 });
    const profile = await browser.profile();
    const overview = await openTab(profile, `/?q=${project}`);
    const page = await openTab(profile, `/projects/${project}`);
    const row = overview.getByRole('row', { name: project });
    // The browser's clock is months away from the manual one.
    await shows(row, /^heard \d+ s ago$/);

    clock.advance(1000);
    await syncClock(overview);
    await shows(row, /^silent 16 min \d+ s$/);
    await shows(row, /^abandoned in 33 min/);

    clock.advance(2001);
    await shows(region(page, 'History'), 'Its holder went silent.');
    await shows(region(overview, 'Idle'), 'Uncertain');
  });

  it('keeps more tabs live than a browser has connections, and reads nothing for a heartbeat', async () => {
    const project = newProject();
    const claim = await server.api.claim(project);
    const profile = await browser.profile();
    const tabs = [];
    for (let opened = 0; opened < 7; opened++) tabs.push(await openTab(profile, `/?q=${project}`));
    for (const tab of tabs) await Promise.all([shows(tab, 'Connected'), shows(tab, /^heard/)]);
    // A read that is never answered can bring no news.
    await profile.route('**/v1/environments?*', () => {});
    await server.api.heartbeat(claim, 'Halfway');
    for (const tab of tabs) await shows(tab, 'Halfway');
  });

  it('says when it is stale, and catches up by itself', async () => {
    const project = newProject();
    const claim = await server.api.claim(project, { version: 'v1' });
    const proxy = await TcpProxy.start(server.api.url);
    cleanUp(() => proxy.close());
    const page = await browser.open(`/?q=${project}`, { baseURL: proxy.url });
    await Promise.all([shows(page, 'Connected'), shows(page, /^heard/)]);

    proxy.cut();
    await shows(page, 'This page is stale.');
    await server.api.complete(claim);
    proxy.restore();
    await shows(region(page, 'Idle'), 'v1');
    await page.getByText('This page is stale.').waitFor({ state: 'detached' });
  });

  it('calls no holder silent whose heartbeats only a hanging feed has kept from it', async () => {
    const { api, clock } = server;
    const [healthy, dead] = [newProject('hang'), newProject('hang')];
    const claim = await api.claim(healthy);
    const profile = await browser.profile();
    // Tabs hear the feed on a channel. This one goes deaf, as if the feed's connection hung.
    await profile.addInitScript(() => {
      const hear = Object.getOwnPropertyDescriptor(BroadcastChannel.prototype, 'onmessage')!.set!;
      Object.defineProperty(BroadcastChannel.prototype, 'onmessage', {
        set(listener) {
          hear.call(this, (event: unknown) => document.body.dataset.deaf || listener(event));
        },
      });
    });
    await api.claim(dead);
    const page = await openTab(profile, '/?q=hang');
    await Promise.all([shows(page, 'Connected'), shows(page, /^heard/)]);
    await page.evaluate(() => (document.body.dataset.deaf = 'yes'));
    let letReadsPass!: () => void;
    const passing = new Promise<void>((resolve) => (letReadsPass = resolve));
    await profile.route('**/v1/environments?*', (route) => passing.then(() => route.continue()));

    clock.advance(100);
    await api.heartbeat(claim);
    await syncClock(page);
    await shows(page, /^heard 1 min \d+ s ago$/);
    expect(await region(page, 'In progress').getByText('Silent').count()).toBe(0);

    letReadsPass();
    await shows(page.getByRole('row', { name: dead }), /^Silent$/);
    await shows(page.getByRole('row', { name: healthy }), /^Running$/);
  });
});
