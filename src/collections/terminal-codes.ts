/* eslint-disable no-control-regex -- this file is about a terminal's control codes */

/** A code that sets colours or the style of text. */
export const COLOUR_CODE = /\x1b\[([\d;]*)m/g;
/** Codes that move the cursor or erase, and those that set a title, a link or the clipboard. */
export const OTHER_CODE =
  /\x1b(?:\[(?![\d;]{0,64}m)[0-?]{0,256}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\([AB0]|[78=>])/g;
const ANY_CODE = new RegExp(`${COLOUR_CODE.source}|${OTHER_CODE.source}`, 'g');
const UNFINISHED = /(?:\r{1,2}|\x1b(?:\[[0-?]{0,256}[ -/]?|\][^\x07\x1b\n]{0,2048}\x1b?|\()?)$/;
const LONGEST_UNFINISHED = 2052;

/** The end of a text that may mean something else once the next piece has come. */
export function unfinishedEnd(text: string): string {
  return UNFINISHED.exec(text.slice(-LONGEST_UNFINISHED))?.[0] ?? '';
}

/** Where a code begins that the next piece of text may finish, or else the text's length. */
export function startOfUnfinishedCode(text: string): number {
  const end = unfinishedEnd(text);
  return text.length - (end.startsWith('\x1b') ? end.length : 0);
}

/** The start and end of each code that a reader of the log does not see as text. */
export function codesIn(text: string): [start: number, end: number][] {
  return Array.from(text.matchAll(ANY_CODE), ({ index, 0: code }) => [index, index + code.length]);
}
