import { jest } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { writeLog } from '../logs/log-api.js';
import { newProject } from '../support/api.js';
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

jest.setTimeout(SLOW_MS);

describeWithChromium('a deployment’s log in the dashboard', () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);
  const open = ({ deployment }, options?) =>
    browser.open(`/projects/${deployment.project}?deployment=${deployment.id}`, options);

  it('follows the end, shows colours and all else as text, and can be searched and downloaded', async () => {
    const claim = await server.api.claim(newProject());
    const lines = Array.from({ length: 5000 }, (_, index) => `step ${index}.\n`).join('');
    const { next } = (await writeLog(server.api, claim, 0, lines)).body;
    const page = await open(claim);
    const log = region(page, 'Log');
    await shows(log, 'step 4999.');

    await writeLog(server.api, claim, next, '\x1b[31mFATAL\x1b[0m <img src=x>\x1b[2J\n');
    await shows(log, '<img src=x>');
    const colourOf = (text) => log.getByText(text).evaluate((element) => getComputedStyle(element).color);
    expect(await colourOf('FATAL')).not.toBe(await colourOf('<img src=x>'));
    expect(await log.locator('.log-row').count()).toBeLessThan(50);

    await log.getByRole('searchbox').fill('STEP 123');
    await shows(log, '1 of 11');
    await log.getByRole('searchbox').press('Enter');
    await shows(log.locator('.current'), 'step 1230.');
    expect(await seriousViolations(page)).toEqual([]);
    await button(log, 'Follow the end').click();
    await shows(log, 'FATAL');

    const [download] = await Promise.all([page.waitForEvent('download'), button(log, 'Download').click()]);
    expect(readFileSync(await download.path(), 'utf8')).toBe(`${lines}FATAL <img src=x>\n`);
  });

  it('says how to keep logs after a failure without one, and shows a viewer none', async () => {
    const [without, withLog] = await Promise.all([1, 2].map(() => server.api.claim(newProject())));
    await server.api.heartbeat(without, 'migrating');
    await server.api.complete(without, 'failed');
    const page = await open(without);
    await shows(page, 'pass --log');
    await shows(page, 'Last progress: migrating');

    await writeLog(server.api, withLog, 0, 'output');
    const { token } = await server.api.withToken('viewer');
    await shows(await open(withLog, { token }), 'needs the role deployer');
  });
});
