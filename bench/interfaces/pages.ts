import { type Browser, chromium } from 'playwright-core';
import which from 'which';
import { millisecondsOf } from '../load.js';
import type { Stocked } from '../stores.js';
import type { Timings } from './routes.js';

export async function launchBrowser(): Promise<Browser | undefined> {
  const executablePath = which.sync('chromium', { nothrow: true });
  if (executablePath) return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  console.log('chromium is not on the PATH, so the dashboard is left out.');
  return undefined;
}

/** From navigating, with an empty cache, to the first row of data. */
export async function timePages(browser: Browser, { url, token, early }: Stocked): Promise<Timings> {
  const justBefore = new Date(Date.parse(early) - 100).toISOString();
  const pages = {
    Overview: ['/', 'tbody tr'],
    'Overview, searched': ['/?q=app-77', 'tbody tr'],
    Project: ['/projects/shop', 'tbody tr'],
    Audit: ['/audit', 'tbody tr'],
    Freezes: ['/freezes', '.card.blank'],
    Approvals: ['/approvals', '.card.blank'],
    Policies: ['/policies', 'tbody tr'],
    Locks: ['/locks', '.free-locks'],
    Tokens: ['/tokens', 'tbody tr'],
    Insights: ['/insights', '.recharts-surface'],
    'Timeline of 100 ms of a project': [`/timeline?project=shop&since=${justBefore}&until=${early}`, '.lane'],
  } as const;
  const storageState = {
    cookies: [],
    origins: [{ origin: url, localStorage: [{ name: 'shiplock.token', value: token }] }],
  };
  const timings: Timings = {};
  for (const [name, [path, shown]] of Object.entries(pages)) {
    const page = await browser.newPage({ storageState, bypassCSP: true });
    // This looks at every frame, whereas `waitForSelector` soon looks only twice a second.
    const isShown = `document.querySelector(${JSON.stringify(shown)})`;
    timings[name] = await millisecondsOf(() =>
      page.goto(url + path).then(() => page.waitForFunction(isShown)),
    );
    await page.close();
  }
  return timings;
}
