/* eslint-disable no-control-regex -- this file is about a terminal's control codes */

import { COLOUR_CODE, OTHER_CODE, unfinishedEnd } from '../collections/terminal-codes.js';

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
