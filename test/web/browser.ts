import axe from 'axe-core';
import {
  type Browser,
  type BrowserContext,
  type BrowserContextOptions,
  chromium,
  type Locator,
  type Page,
} from 'playwright-core';
import which from 'which';
import { ADMIN_TOKEN } from '../support/api.js';
import { describeIf } from '../support/database.js';

// The headless shell comes first: the whole browser builds its own window for every profile, which takes longer than a page.
const executablePath =
  process.env.SHIPLOCK_TEST_CHROMIUM ||
  ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome']
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);

const QUIET = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map(
  (part) => `--disable-${part}`,
);

/** For a test in a browser: a loaded machine may take this long. */
export const SLOW_MS = 120_000;

export function describeWithChromium(name: string, suite: () => void) {
  describeIf(
    Boolean(executablePath),
    `${name} (needs Chromium on the PATH or in SHIPLOCK_TEST_CHROMIUM)`,
    suite,
  );
}

/**
 * One Chromium for the enclosing `describe`. A test fails if a page throws, breaks the content security policy or asks
 * anything of another origin than the server's and those of `otherOrigins`.
 */
export function useBrowser(serverUrl: () => string, otherOrigins: () => string[] = () => []) {
  let browser: Browser;
  const contexts: BrowserContext[] = [];
  const complaints: string[] = [];

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: executablePath!, args: QUIET });
  }, SLOW_MS);
  afterEach(async () => {
    await Promise.all(contexts.splice(0).map((context) => context.close()));
    expect(complaints.splice(0)).toEqual([]);
  }, SLOW_MS);
  afterAll(() => browser?.close(), SLOW_MS);

  type Options = BrowserContextOptions & { token?: string | null };

  /** A browser profile, signed in unless `token` is null. */
  async function profile({ token = ADMIN_TOKEN, baseURL = serverUrl(), ...options }: Options = {}) {
    const { origin } = new URL(baseURL);
    const localStorage = token ? [{ name: 'shiplock.token', value: token }] : [];
    const context = await browser.newContext({
      baseURL,
      storageState: { cookies: [], origins: [{ origin, localStorage }] },
      ...options,
    });
    contexts.push(context);
    context.setDefaultTimeout(SLOW_MS / 3);
    context.on('weberror', (failure) => complaints.push(String(failure.error())));
    context.on(
      'console',
      (message) => /Content.Security.Policy/i.test(message.text()) && complaints.push(message.text()),
    );
    context.on(
      'request',
      (request) =>
        ![origin, ...otherOrigins()].includes(new URL(request.url()).origin) &&
        complaints.push(request.url()),
    );
    return context;
  }

  return {
    complaints,
    profile,
    open: async (path: string, options?: Options) => openTab(await profile(options), path),
  };
}

export async function openTab(context: BrowserContext, path: string) {
  const page = await context.newPage();
  await page.goto(path);
  return page;
}

export const button = (within: Page | Locator, name: string) =>
  within.getByRole('button', { name, exact: true });
export const region = (page: Page, name: string | RegExp) => page.getByRole('region', { name, exact: true });

/** Waits until the text is there. */
export const shows = (within: Page | Locator, text: string | RegExp) =>
  within.getByText(text).first().waitFor();

/** Fills in the open dialog, by label, and presses its button. */
export async function confirm(page: Page, verb: string, fields: Record<string, string> = {}) {
  const dialog = page.getByRole('dialog');
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label).fill(value);
  await button(dialog, verb).click();
}

/** Has the page read the server's time now, as it does when its tab comes forward. */
export const syncClock = (page: Page) =>
  page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));

/** Badges, times and fields that do not fit their place, and plain words that are split over two lines. */
export const cutOffText = (page: Page) =>
  page.evaluate(() => {
    const faults: string[] = [];
    for (const element of document.querySelectorAll<HTMLElement>('td :is(.badge, .event, time, button)'))
      if (element.getBoundingClientRect().right > element.closest('td')!.getBoundingClientRect().right + 1)
        faults.push(element.innerText);
    for (const field of document.querySelectorAll<HTMLInputElement>('[type=datetime-local]')) {
      const width = field.offsetWidth;
      Object.assign(field.style, { width: 'auto', maxWidth: 'none' });
      if (field.offsetWidth > width) faults.push(field.name);
    }
    for (const clipped of document.querySelectorAll<HTMLElement>('.clip'))
      if (clipped.scrollWidth > clipped.clientWidth && /force-release/.test(clipped.innerText))
        faults.push(clipped.innerText);
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let text; (text = texts.nextNode());)
      for (const { 0: word, index } of text.textContent!.matchAll(
        /(?<=^|\s)([A-Za-z]{2,12}|\d[\d:.]{4,11})(?=$|[\s.,])/g,
      )) {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + word.length);
        if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) faults.push(word);
      }
    return faults;
  });

export async function seriousViolations(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

/** Markup that was not kept as text, a page or dialog that scrolls sideways, and what axe finds. */
export async function layoutFaults(page: Page) {
  const faults = await page.evaluate(() => [
    ...[...document.querySelectorAll('img[onerror]')].map((image) => image.outerHTML),
    ...[...document.querySelectorAll('html, dialog')]
      .filter((element) => element.scrollWidth > element.clientWidth)
      .map((element) => `${element.tagName} scrolls sideways`),
  ]);
  return [...faults, ...(await seriousViolations(page))];
}
