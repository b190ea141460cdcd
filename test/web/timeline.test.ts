import { jest } from '@jest/globals';
import { bodyOf, newProject, projectPath } from '../support/api.js';
import { useReplicas } from '../support/replica.js';
import {
  button,
  describeWithChromium,
  region,
  seriousViolations,
  shows,
  SLOW_MS,
  useBrowser,
} from './browser.js';
import { chooseFile, cutOffText, figures, laneNumbers, lanes, narrowedTimeFields } from './timeline-page.js';

jest.setTimeout(SLOW_MS);

const COMMIT = '0123456789abcdef0123456789abcdef01234567';
const POLICIES = 'Policies side by side';

describeWithChromium('the timeline', () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);

  /** Twelve quiet deploys, a burst of four requests 41 ms apart, and twelve more quiet ones. */
  const project = newProject();
  let burstAt: number;
  beforeAll(async () => {
    const { api, clock } = server;
    const deployQuietly = async () => {
      for (let count = 0; count < 12; count++) {
        await api.deploy(project, { version: COMMIT });
        clock.advance(5);
      }
    };
    await deployQuietly();
    burstAt = clock.now();
    const holder = await api.claim(project, {
      version: COMMIT,
      actor: 'the-nightly-release-pipeline-of-the-shop',
    });
    for (const actor of ['button', 'second-tab', 'agent']) {
      clock.advance(0.041);
      await api.publish(project, { version: 'v2', actor });
    }
    clock.advance(20);
    await api.complete(holder, 'failed', { error: 'The health check did not pass in time. '.repeat(4) });
    await deployQuietly();
  }, SLOW_MS);

  it('shows the 84 ms example as three lanes, to the millisecond and under another policy', async () => {
    const page = await browser.open('/timeline');
    await page.getByRole('link', { name: /84 ms: a first publish/ }).click();
    await figures(page, 'Deploys started 3 1');
    await figures(page, 'Deploys started 3 1 3 2 2', POLICIES);
    expect(await lanes(page).allInnerTexts()).toEqual(
      ['+0 ms', '+41 ms', '+84 ms'].map((offset) => expect.stringContaining(offset)),
    );

    await button(page, 'Fit arrivals').click();
    await shows(page, /^3 lanes in \d+ ms$/);
    const instant = region(page, 'At this instant');
    await shows(instant, '3 deploys overlap');
    await page.getByRole('slider').press('ArrowLeft');
    await shows(instant, '2 deploys overlap');

    await button(page, 'queue').click();
    await page.waitForURL(/(?=.*policy=queue)(?=.*view=)(?=.*at=)/);
    await page.reload();
    await figures(page, 'Deploys started 3 3');
    await shows(page, /^3 lanes in \d+ ms$/);
    await shows(instant.getByRole('group', { name: 'Replayed' }), 'Queued #2');
  });

  it('opens a dropped export, and names the line at fault in a bad file', async () => {
    const text = bodyOf(await server.api.get(`${projectPath(project)}/export`));
    const page = await browser.open('/timeline');
    await chooseFile(page, 'bad.csv', 'at,project\nsoon,shop\n');
    await shows(page.getByRole('alert'), /^Line 2: /);

    await page.evaluate((content) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([content], 'incident.jsonl'));
      dispatchEvent(new DragEvent('drop', { dataTransfer }));
    }, text);
    await figures(page, 'Rejections 3 3');
    await shows(page, /^28 lanes in /);
  });

  it('applies a typed lease when a policy is clicked', async () => {
    const page = await browser.open('/timeline?example=crashed-holder');
    await figures(page, 'Rejections 2 2');
    await page.getByLabel('Lease (s)').fill('30');
    await button(page, 'reject').click();
    await figures(page, 'Rejections 2 1');
    await shows(region(page, POLICIES), 'with a lease of 30 s');
  });

  it('keeps no debounce in force that it does not show', async () => {
    const debounced = newProject();
    await server.api.deploy(debounced, { onConflict: 'latest' });
    server.clock.advance(60);
    const page = await browser.open(`/timeline?project=${debounced}&policy=latest&debounce=7`);
    await figures(page, 'Longest wait 0 ms 7 s');
    await button(page, 'unchanged').click();
    await figures(page, 'Longest wait 0 ms 0 ms');
    expect(page.url()).not.toContain('debounce');

    await page.goto(`${page.url()}&debounce=7`);
    await figures(page, 'Longest wait 0 ms 0 ms');
  });

  it('does not say of a past window that its deploy is still running', async () => {
    const until = new Date(burstAt + 1000).toISOString();
    const page = await browser.open(`/timeline?project=${project}&until=${until}`);
    await page.getByRole('button', { name: /^#14 / }).click();
    await shows(region(page, 'Request #14'), 'Block ended');
    await shows(lanes(page), 'running when this window ends');
    expect(await page.locator('main').innerText()).not.toMatch(/is still|still running|not yet/);

    await page.getByRole('button', { name: /^#13 / }).click();
    await page.getByRole('link', { name: 'See what became of it' }).click();
    await shows(region(page, /^Deployment of/), 'The health check did not pass');
  });

  it('opens on the burst, tells its lanes apart and zooms to it', async () => {
    const page = await browser.open(`/timeline?project=${project}`);
    await shows(page, 'Lanes 13 to 22 of 28');
    expect((await lanes(page).allInnerTexts()).slice(0, 4)).toEqual(
      ['+1 min\n', '+1 min 0.041 s', '+1 min 0.082 s', '+1 min 0.123 s'].map((offset) =>
        expect.stringContaining(offset),
      ),
    );
    await page.getByRole('button', { name: /^4 requests in 123 ms, production/ }).click();
    await shows(page, /^4 lanes in \d+ ms$/);
  });

  it('opens on the newest lanes if there is no burst', async () => {
    const page = await browser.open(`/timeline?project=${project}&until=${new Date(burstAt).toISOString()}`);
    await shows(page, 'Lanes 3 to 12 of 12');
  });

  it('shows the same window and page of lanes to whoever opens its address later', async () => {
    const growing = newProject();
    for (let count = 0; count < 12; count++) await server.api.deploy(growing);
    const page = await browser.open(`/timeline?project=${growing}`);
    await button(page, 'Earlier lanes').click();
    await button(page, 'Apply').click();
    await shows(page, 'Lanes 1 to 10 of 12');
    server.clock.advance(10);
    await server.api.deploy(growing);

    const later = await browser.open(page.url());
    await shows(later, 'Lanes 1 to 10 of 12');
    expect(await laneNumbers(later)).toEqual(await laneNumbers(page));
    await button(later, 'Show up to now').click();
    await shows(later, 'Lanes 1 to 10 of 13');
  });

  it('cuts off no text on a laptop, a tablet, a phone or a phone with large text', async () => {
    const page = await browser.open(`/timeline?project=${project}&policy=latest`);
    await page.getByRole('button', { name: /^#14 / }).click();
    await region(page, POLICIES).waitFor();
    for (const width of [1280, 900, 375, 280]) {
      await page.setViewportSize({ width, height: 800 });
      await page.evaluate(
        () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))),
      );
      expect([width, ...(await cutOffText(page)), ...(await narrowedTimeFields(page))]).toEqual([width]);
    }
    expect(await seriousViolations(page)).toEqual([]);
  });
});
