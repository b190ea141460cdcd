import type { Page } from 'playwright-core';
import { region } from './browser.js';

export const lanes = (page: Page) => page.getByRole('list', { name: 'Lanes' }).getByRole('listitem');

/** The numbers of the lanes on the page. */
export const laneNumbers = async (page: Page) =>
  (await lanes(page).locator('strong').allInnerTexts()).map((text) => Number(text.slice(1)));

/** Waits for a row of a table of figures, such as `Deploys started 3 1`. */
export const figures = (page: Page, name: string, card = 'Outcome') =>
  region(page, card).getByRole('row', { name, exact: true }).waitFor();

export const chooseFile = (page: Page, name: string, content: string | Buffer) =>
  page
    .locator('input[type=file]')
    .setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(content) });

/** Fields of a date and a time that are narrower than the browser would draw them, which hides AM and PM. */
export const narrowedTimeFields = (page: Page) =>
  page.locator('input[type=datetime-local]').evaluateAll((fields) =>
    fields
      .filter((field) => {
        const given = field.clientWidth;
        Object.assign(field.style, { width: 'auto', maxWidth: 'none' });
        const natural = field.clientWidth;
        Object.assign(field.style, { width: '', maxWidth: '' });
        return natural > given;
      })
      .map((field) => field.getAttribute('name')),
  );

/** Text that is clipped by its own box, or that reaches past its card or the page. */
export const cutOffText = (page: Page) =>
  page.locator('main').evaluate((main) =>
    [...main.querySelectorAll<HTMLElement>('*')]
      .filter((element) => element.checkVisibility() && !element.closest('.unseen, svg, select'))
      .filter((element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim()))
      .filter((element) => {
        const range = document.createRange();
        range.selectNodeContents(element);
        const text = range.getBoundingClientRect();
        const frame = (element.closest('button, td, th, .card') ?? document.body).getBoundingClientRect();
        const overflows =
          element.scrollWidth > element.clientWidth + 1 || element.scrollHeight > element.clientHeight + 1;
        const isClipped = overflows && getComputedStyle(element).overflow !== 'visible';
        return isClipped || text.left < frame.left - 1 || text.right > frame.right + 1;
      })
      .map((element) => element.textContent),
  );
