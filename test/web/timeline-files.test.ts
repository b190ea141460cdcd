import { jest } from '@jest/globals';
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
import { chooseFile, cutOffText, figures, lanes } from './timeline-page.js';

jest.setTimeout(SLOW_MS);

const SHEET = [
  'Beginn;Ende;Wer;Status',
  '03.04.26 10:15;03.04.26 10:20;müller;Wackelig',
  '03.04.26 10:16;03.04.26 10:18;weiß;OK',
].join('\r\n');

describeWithChromium("the timeline of another system's log", () => {
  const server = useReplicas();
  const browser = useBrowser(() => server.api.url);

  it('asks for what it cannot know, and keeps the answers in an address that can be shared', async () => {
    const page = await browser.open('/timeline', { timezoneId: 'UTC' });
    const asks = (text: string) => shows(page.getByRole('alert'), text);
    await chooseFile(page, 'sheet.csv', SHEET);
    await asks('No column says when a deploy began');
    await page.getByLabel('Start time').selectOption('Beginn');
    await asks('No column names the project');
    await page.getByLabel('Name of the project').fill('laden');
    await page.getByLabel('Its time zone').fill('Europe/Berlin');
    await page.getByLabel('End time').selectOption('Ende');
    await asks('"Wackelig" in "Status" is not a known outcome');
    await page.getByLabel('"Wackelig" means').selectOption('cancelled');
    await asks('"03.04.26" is ambiguous');
    await page.getByLabel('03/04/2026 is').selectOption('dmy');
    await page.getByLabel(/^Actor/).selectOption('Wer');
    await button(page, 'queue').click();
    await figures(page, 'Longest wait 0 ms 4 min');

    const shared = await browser.open(page.url(), {
      timezoneId: 'UTC',
      viewport: { width: 375, height: 800 },
    });
    await shows(shared, 'Choose sheet.csv again');
    await chooseFile(shared, 'sheet (1).csv', SHEET);
    await figures(shared, 'Overlaps 1 0');
    await figures(shared, 'Deploys started 2 2');
    await shows(lanes(shared), 'müller');
    await shows(region(shared, 'At this instant'), /Apr 3.* 0?8:16/);
    await shows(
      region(shared, 'How the file is read'),
      'Columns read: "Beginn" as at, "Ende" as endedAt, "Status" as outcome, "Wer" as actor.',
    );
    await shared.getByText('Choose columns').click();
    await region(shared, 'Policies side by side').waitFor();
    expect(await cutOffText(shared)).toEqual([]);
    expect(await seriousViolations(shared)).toEqual([]);
  });

  it("reads GitHub's runs as they come, and a column can be turned off", async () => {
    const run = (name: string, conclusion: string) => ({
      name,
      status: 'completed',
      conclusion,
      created_at: '2026-03-04T10:15:00Z',
      updated_at: '2026-03-04T10:16:00Z',
      repository: { full_name: 'acme/shop' },
    });
    const page = await browser.open('/timeline');
    await chooseFile(
      page,
      'runs.json',
      JSON.stringify({ workflow_runs: [run('a', 'failure'), run('b', 'success')] }),
    );
    await shows(page, 'Columns read (GitHub workflow runs)');
    await shows(lanes(page), 'failed after 1 min');
    await figures(page, 'Overlaps 0 0');
    await page.getByText('Choose columns').click();
    await page.getByLabel(/^Environment/).selectOption('None');
    await figures(page, 'Overlaps 1 0');
  });

  it('refuses text in Windows-1252 instead of garbling its names', async () => {
    const page = await browser.open('/timeline');
    await chooseFile(page, 'old.csv', Buffer.from('at,project,actor\n1772619300,shop,müller', 'latin1'));
    await shows(page.getByRole('alert'), /not UTF-8.*Windows-1252/);
  });
});
