import { once } from 'node:events';
import { styleText } from 'node:util';
import { escapeCharacter } from '../wording/log-text.js';

export type Style = Parameters<typeof styleText>[0];
export type Cell = string | number | null | { readonly text: string; readonly style: Style };

/** Control characters, line breaks, and the marks that reorder text. */
const CONTROL = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u;
/** The `#` of a CI command such as `##[error]` or `##vso[`, which runners obey anywhere in a line. */
const CI_MARK = /#(?<=##)(?=[a-zA-Z]{0,16}\[)/gu;
const ACTIVE = new RegExp(`${CONTROL.source}|${CI_MARK.source}`, 'gu');

/** Lines without control characters, in which a CI runner finds no command. */
export function inertLines(text: string): string {
  return text
    .replace(CI_MARK, escapeCharacter)
    .replace(/^([^\S\n]*):(?=:)/gm, (_, indent: string) => indent + escapeCharacter(':'));
}

/** Anyone's text as one line that a terminal or a CI runner only shows. */
export function inert(text: string): string {
  return inertLines(text.replace(/\r?\n|\t/g, ' ').replace(ACTIVE, escapeCharacter));
}

/** Anyone's text as one argument of a command that a person may paste into a shell. */
export function shellWord(text: string): string {
  if (/^[\w@+:,./-]+$/.test(text)) return text;
  if (text.search(ACTIVE) < 0) return `'${text.replaceAll("'", String.raw`'\''`)}'`;
  // What `inert` would change is written as bytes, which a shell turns back into the same text in any locale.
  const bytes = (found: string): string => Buffer.from(found).toString('hex').replace(/../g, '\\x$&');
  return `$'${text.replace(/[\\']/g, '\\$&').replace(ACTIVE, bytes)}'`;
}

/** JSON of the same value, with the escapes of `inert`. */
export function inertJson(value: unknown, indent?: number): string {
  return inertJsonText(JSON.stringify(value, null, indent));
}

export function inertJsonText(json: string): string {
  return json.replace(ACTIVE, (found) => (found === '\n' ? found : escapeCharacter(found)));
}

/** `hasColors` honours NO_COLOR. */
function painted(stream: NodeJS.WriteStream, text: string, style?: Style): string {
  return style && stream.isTTY && stream.hasColors()
    ? styleText(style, text, { validateStream: false })
    : text;
}

/** One line of a command's result, on standard output. */
export function print(line = '', style?: Style): void {
  process.stdout.write(`${painted(process.stdout, inert(line), style)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${inertJson(value, 2)}\n`);
}

/** Writes text that is already inert, no faster than it is read. */
export async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

/** One line from Shiplock itself, on standard error, where it cannot mix with a result. */
export function tell(line: string, style?: Style): void {
  process.stderr.write(`${painted(process.stderr, inert(`shiplock: ${line}`), style)}\n`);
}

export const WIDEST_CELL = 44;

/** Aligned columns, under a heading if there is one. Only the last column is never shortened. */
export function printTable(heading: readonly string[] | null, rows: readonly (readonly Cell[])[]): void {
  const headingRow = heading?.map((text): Cell => ({ text, style: 'bold' }));
  const lines = (headingRow ? [headingRow, ...rows] : rows).map((row) =>
    row.map((cell, column) => {
      const { text, style } =
        typeof cell === 'object' && cell ? cell : { text: String(cell ?? '-'), style: undefined };
      const shown = inert(text);
      const fits = shown.length <= WIDEST_CELL || column === row.length - 1;
      return {
        text: fits ? shown : `${shown.slice(0, WIDEST_CELL - 1).replace(/\p{Surrogate}$/u, '')}…`,
        style,
      };
    }),
  );
  const widths: number[] = [];
  for (const line of lines)
    line.forEach(({ text }, column) => (widths[column] = Math.max(widths[column] ?? 0, text.length)));
  const aligned = lines.map((line) => {
    const cells = line.map(
      ({ text, style }, column) =>
        painted(process.stdout, text, style) + ' '.repeat(widths[column]! - text.length),
    );
    return `${cells.join('  ').trimEnd()}\n`;
  });
  process.stdout.write(aligned.join(''));
}

/** A list as a table, or with `--json` as `{ items }`. */
export async function printList<Item>(
  list: Iterable<Item> | AsyncIterable<Item>,
  { json }: { json?: boolean },
  columns: Record<string, (item: Item) => Cell>,
  whenEmpty: string,
): Promise<void> {
  const items: Item[] = [];
  for await (const item of list) items.push(item);
  if (json) return printJson({ items });
  if (items.length === 0) return print(whenEmpty);
  printTable(
    Object.keys(columns),
    items.map((item) => Object.values(columns).map((cellOf) => cellOf(item))),
  );
}

/** A command's result in a sentence, or with `--json` as it came. */
export function printResult(value: unknown, { json }: { json?: boolean }, sentence: string): void {
  if (json) printJson(value);
  else print(sentence);
}
