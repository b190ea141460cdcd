/* eslint-disable no-control-regex -- this file is about a terminal's control codes */

/** A code that sets colours or the style of text. */
export const COLOUR_CODE = /\x1b\[([\d;]*)m/g;
/** Codes that move the cursor or erase, and those that set a title, a link or the clipboard. */
const OTHER_CODE =
  /\x1b(?:\[(?![\d;]{0,64}m)[0-?]{0,256}[ -/]?[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\([AB0]|[78=>])/g;
const ANY_CODE = new RegExp(`${COLOUR_CODE.source}|${OTHER_CODE.source}`, 'g');
const UNFINISHED = /(?:\r{1,2}|\x1b(?:\[[0-?]{0,256}[ -/]?|\][^\x07\x1b\n]{0,2048}\x1b?|\()?)$/;
const LONGEST_UNFINISHED = 2052;
const CONTROL =
  /[\x00-\x08\x0b-\x1a\x1c-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]|\x1b(?!\[[\d;]*m)/g;

/** Reset, bold, dim, italic, underline, inverse, their ends, and the colours. */
const SHOWN_SETTING = /^([0-47]|2[2-47]|[34]\d|(9|10)[0-7])$/;

export function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/**
 * Turns a log, piece by piece, into text whose only control codes are line breaks, tabs and colours. A carriage
 * return starts a new line, so that nothing is overwritten.
 */
export class LogCleaner {
  private held = '';

  write(piece: string): string {
    const text = this.held + piece;
    this.held = unfinishedEnd(text);
    return clean(text.slice(0, text.length - this.held.length));
  }

  end(): string {
    const rest = this.held;
    this.held = '';
    return clean(rest);
  }
}

function unfinishedEnd(text: string): string {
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

function clean(text: string): string {
  return text
    .replace(OTHER_CODE, '')
    .replace(/\r{1,2}\n?/g, '\n')
    .replace(CONTROL, escapeCharacter);
}

export function withoutColours(cleaned: string): string {
  return cleaned.replace(COLOUR_CODE, '');
}

export function plainLog(text: string): string {
  return withoutColours(clean(text));
}

/** The parts of a colour code, such as `[1]` and `[38, 5, 208]`, without those that hide text or make it blink. */
export function colourSettings(parameters: string): number[][] {
  const numbers = parameters.split(';').map(Number);
  const settings: number[][] = [];
  while (numbers.length > 0) {
    const [first = 0, mode] = numbers;
    const isExtended = first === 38 || first === 48;
    const setting = numbers.splice(0, isExtended ? (mode === 5 ? 3 : 5) : 1);
    const isWhole = !isExtended || setting.length === (mode === 2 ? 5 : mode === 5 ? 3 : 0);
    if (isWhole && SHOWN_SETTING.test(String(first)) && setting.every((number) => number <= 255))
      settings.push(setting);
  }
  return settings;
}
