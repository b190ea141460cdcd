import { startOfUnfinishedCode } from '../../collections/terminal-codes.js';
import { ShownText } from './shown-text.js';
import { spellingsOf } from './spellings.js';

const MASK = '***';
const LONGEST_TOKEN = 16 * 1024;
const LONGEST_HELD = 4 * LONGEST_TOKEN;

export const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/]+)@/dg;

/** Secrets that no variable need hold: Shiplock's tokens, JWTs and a URL's password. The group is what is masked. */
const SHAPES = [
  ...['slk_', 'slc_', 'sls_'].map((start) => ({ start, pattern: new RegExp(`(${start}[\\w-]{20,})`, 'dg') })),
  { start: 'eyJ', pattern: /(?<![\w-])(eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]*)/dg },
  { start: '://', pattern: URL_PASSWORD },
];

type Range = [start: number, end: number];

/**
 * Replaces secrets in one stream of text. It holds back whatever may be the start of one, until more text comes.
 * It searches the text both as written and as shown, since a tool such as `grep` colours a part of a secret.
 */
export class Masker {
  private readonly literals: readonly string[];
  private held = '';
  /** How much of `held` belongs to a secret whose mask has gone out already. */
  private masked = 0;

  constructor(secrets: readonly string[]) {
    this.literals = [...new Set(secrets.flatMap(spellingsOf))];
  }

  /** Gives the text that is safe to pass on now. */
  write(piece: string): string {
    const text = this.held + piece;
    const shown = new ShownText(text.slice(0, startOfUnfinishedCode(text)));
    // The limit keeps an endless run of codes from being held.
    const asShown = Math.max(shown.originalIndex(this.undecidedFrom(shown.text)), text.length - LONGEST_HELD);
    return this.release(text, shown, shown.outsideCodes(Math.min(this.undecidedFrom(text), asShown)));
  }

  end(): string {
    return this.release(this.held, new ShownText(this.held), this.held.length);
  }

  private release(text: string, shown: ShownText, until: number): string {
    const secrets = this.findSecrets(text);
    if (shown.text !== text)
      for (const [start, end] of this.findSecrets(shown.text))
        secrets.push([shown.originalIndex(start), shown.originalIndex(end - 1) + 1]);
    let safe = '';
    let position = this.masked;
    for (const [start, end] of secrets.sort(([one], [other]) => one - other)) {
      if (start >= until) break;
      // Secrets that overlap share a mask.
      if (start >= position) safe += text.slice(position, start) + MASK;
      position = Math.max(position, end);
    }
    this.held = text.slice(until);
    this.masked = Math.max(position - until, 0);
    return safe + text.slice(position, until);
  }

  private findSecrets(text: string): Range[] {
    const ranges: Range[] = [];
    for (const literal of this.literals)
      for (let at = text.indexOf(literal); at >= 0; at = text.indexOf(literal, at + 1))
        ranges.push([at, at + literal.length]);
    for (const { start, pattern } of SHAPES)
      if (text.includes(start)) for (const { indices } of text.matchAll(pattern)) ranges.push(indices![1]!);
    return ranges;
  }

  private undecidedFrom(text: string): number {
    let from = text.length;
    for (const literal of this.literals) from = Math.min(from, startOfUnfinished(literal, text));
    let lastWord = text.length;
    while (lastWord > Math.max(text.length - LONGEST_TOKEN, 0) && text[lastWord - 1]! > ' ') lastWord--;
    for (const { start } of SHAPES) {
      const at = text.indexOf(start, lastWord);
      from = Math.min(from, at >= 0 ? at : startOfUnfinished(start, text));
    }
    return from;
  }
}

/** Where the text ends with the first part of `literal`, or else its length. */
function startOfUnfinished(literal: string, text: string): number {
  const first = literal.charAt(0);
  let at = text.indexOf(first, text.length - literal.length + 1);
  while (at >= 0 && !literal.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at >= 0 ? at : text.length;
}

/** For a text that is whole. */
export function mask(text: string, secrets: readonly string[]): string {
  const masker = new Masker(secrets);
  return masker.write(text) + masker.end();
}
