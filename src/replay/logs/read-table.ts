import { quoted } from '../../wording/index.js';
import { InputError } from '../input-error.js';
import { isKnownColumn, isTimeColumn } from './columns.js';
import { DELIMITERS, readDelimited } from './delimited.js';
import { readJsonRows } from './json-rows.js';
import { plain, type ReadOptions } from './reading.js';
import { BAR, isRuleLine, readRuledTable } from './ruled-table.js';
import type { Table } from './table.js';

const LINES_ABOVE_HEADER = 50;
const LONGEST_HEADER = 100_000;
const JSON_START = /^\s*(\{|\[\s*([[{\]]|$))/;
const TIME_OF_DAY_OR_EPOCH = /\d:\d\d|\d{9}/;

/** Reads delimited text, a table as `psql` draws it, or JSON. Line ends must be `\n`. */
export function readTable(text: string, options: ReadOptions): Table & { notes: string[] } {
  const top = text.split('\n', LINES_ABOVE_HEADER + 1);
  const from = (
    index: number,
    read: (body: string, firstLine: number) => Table,
  ): Table & { notes: string[] } => {
    const above = top.slice(0, index);
    const body = text.slice(above.reduce((length, line) => length + line.length + 1, 0));
    const notes = above
      .filter((line) => !isRuleLine(line))
      .map((line) => line.replace(/^[#\s]+/, '').trimEnd())
      .filter((note) => /[^\s,;"]/.test(note));
    return { notes, ...read(body, index + 1) };
  };
  const chosen = Object.values(options.columns ?? {}).map(plain);
  const isKnown = (name: string): boolean => isKnownColumn(name) || (name !== '' && chosen.includes(name));
  const header = findHeader(top, isKnown);

  const json = top.findIndex((line) => JSON_START.test(line));
  if (json >= 0 && !(header && header.index < json && header.known > 1)) {
    const isTime = (key: string): boolean =>
      isTimeColumn(plain(key)) || plain(key) === plain(options.columns?.at?.split('.')[0] ?? '');
    return from(json, (body, firstLine) => readJsonRows(body, firstLine, isTime));
  }
  const ruled = top.findIndex((line, index) => BAR.test(line) && isRuleLine(top[index + 1] ?? ''));
  // A cell of a CSV file may hold a table too, and the query above a table may look like a header.
  const knownInRuled = top[ruled]?.split(BAR).map(plain).filter(isKnown).length ?? -1;
  if (knownInRuled >= (header?.known ?? 0)) return from(ruled, readRuledTable);
  if (header)
    return from(header.index, (body, firstLine) => readDelimited(body, firstLine, header.delimiter));

  const first = top.findIndex((line) => /^[^#\s]/.test(line.trim()));
  if (first < 0) throw new InputError('The input is empty.');
  throw new InputError(
    `No header names the columns. The input starts with ${quoted(top[first] ?? '')}.`,
    first + 1,
  );
}

interface Header {
  readonly index: number;
  readonly delimiter: string;
  readonly known: number;
  readonly width: number;
}

/** The line with the most names that we know, or else the widest. A title may stand above it. */
function findHeader(lines: readonly string[], isKnown: (name: string) => boolean): Header | undefined {
  const candidates = lines.flatMap((line, index) => {
    if (line.length > LONGEST_HEADER || line.startsWith('# ')) return [];
    return DELIMITERS.flatMap((delimiter): Header[] => {
      const names = line.replaceAll('"', '').split(delimiter).map(plain);
      const known = names.filter(isKnown).length;
      const width = names.filter(Boolean).length;
      const isData = known < 2 && TIME_OF_DAY_OR_EPOCH.test(line);
      return isData || (known === 0 && width < 2) ? [] : [{ index, delimiter, known, width }];
    });
  });
  return candidates.sort((left, right) => right.known - left.known || right.width - left.width)[0];
}
