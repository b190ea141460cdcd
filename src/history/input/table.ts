import { CsvError, parse } from '#csv-parse';
import { quoted } from '../wording.js';
import { InputError, parseJson } from './input-error.js';
import { checkRowCount } from './limits.js';

const COLUMNS = ['at', 'project', 'environment', 'actor', 'version', 'endedAt', 'outcome', 'error'] as const;
type Column = (typeof COLUMNS)[number];

/** The cells that are not empty. In a JSON array, `line` counts the items. */
export type Row = { line: number } & Partial<Record<Column, string>>;

export interface Table {
  readonly notes: string[];
  readonly rows: Row[];
}

const DELIMITERS = [',', ';', '\t', '|'];
const LINES_ABOVE_HEADER = 50;
const LONGEST_HEADER = 100_000;
/** How databases and data tools write a missing value. Case matters: Nat and Nan are people. */
const MISSING = new Set(['null', 'NULL', 'Null', '\\N', 'n/a', 'N/A', 'nan', 'NaN', 'NaT']);

const byPlainName = new Map(COLUMNS.map((column) => [column.toLowerCase(), column]));
const columnNamed = (name: string): Column | undefined =>
  byPlainName.get(name.toLowerCase().replace(/[\s_-]/g, ''));

/** Reads CSV, JSON Lines or a JSON array. Line ends must be `\n`. */
export function readTable(text: string): Table {
  if (/^\s*\[\s*[{\]]/.test(text)) {
    const items = parseJson(text) as unknown[];
    checkRowCount(items.length);
    return { notes: [], rows: items.map((item, index) => fromJson(item, index + 1)) };
  }
  const top = text.split('\n', LINES_ABOVE_HEADER + 1);
  for (const [index, line] of top.entries()) {
    const isJson = line.trimStart().startsWith('{');
    const delimiter = isJson ? undefined : DELIMITERS.find((each) => isHeader(line, each));
    if (!isJson && !delimiter) continue;
    const above = top.slice(0, index);
    const body = text.slice(above.reduce((length, each) => length + each.length + 1, 0));
    return {
      notes: above
        .map((note) => note.replace(/^[#\s]+/, '').trimEnd())
        .filter((note) => /[^\s,;"]/.test(note)),
      rows: delimiter ? readCsv(body, delimiter, index + 1) : readJsonLines(body, index + 1),
    };
  }
  const first = top.findIndex((line) => /^[^#\s]/.test(line.trim()));
  if (first < 0) throw new InputError('The input is empty.');
  throw new InputError(
    `No header names the columns "at" and "project". The input starts with ${quoted(top[first] ?? '')}.`,
    first + 1,
  );
}

function isHeader(line: string, delimiter: string): boolean {
  if (line.length > LONGEST_HEADER) return false;
  const columns = line.replaceAll('"', '').split(delimiter).map(columnNamed);
  return columns.includes('at') && columns.includes('project');
}

function readCsv(body: string, delimiter: string, firstLine: number): Row[] {
  const [header = [], ...records] = parseCsv(body, delimiter, firstLine);
  const columns = header.map(columnNamed);
  const twice = columns.find((column, index) => column && columns.indexOf(column) < index);
  if (twice) throw new InputError(`The header names the column "${twice}" twice.`, firstLine);
  const needed = columns.findLastIndex(Boolean) + 1;

  const rows: Row[] = [];
  let nextLine = firstLine + 1;
  for (const cells of records) {
    const row: Row = { line: nextLine++ };
    for (const cell of cells) if (cell.includes('\n')) nextLine += cell.split('\n').length - 1;
    const filled = cells.findLastIndex((cell) => cell.trim() !== '') + 1;
    // Files that were joined end to end repeat their header.
    if (filled === 0 || cells.every((cell, index) => cell.trim() === header[index]?.trim())) continue;
    if (filled > header.length || cells.length < needed) {
      const hint =
        filled > header.length ? `Quote cells that hold ${quoted(delimiter)}.` : 'Is it cut short?';
      throw new InputError(
        `The row has ${cells.length} cells and the header ${header.length}. ${hint}`,
        row.line,
      );
    }
    columns.forEach((column, index) => column && fill(row, column, cells[index] ?? ''));
    rows.push(row);
  }
  return rows;
}

function parseCsv(body: string, delimiter: string, firstLine: number): string[][] {
  checkRowCount(body.match(/^[^\s,;|]/gm)?.length ?? 0);
  const options = { delimiter, record_delimiter: '\n', relax_column_count: true, relax_quotes: true };
  try {
    return parse(body, { ...options, ltrim: delimiter !== '\t' });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    // The parser notices an open quote only at the end, so the row is found from the last one that it finished.
    const before = Number(error.records) > 0 ? parse(body, { ...options, to: Number(error.records) }) : [];
    const line = firstLine + before.reduce((lines, cells) => lines + cells.join().split('\n').length, 0);
    const unclosed = error.code === 'CSV_QUOTE_NOT_CLOSED';
    throw new InputError(unclosed ? 'A quote is opened and never closed.' : error.message, line);
  }
}

function readJsonLines(body: string, firstLine: number): Row[] {
  checkRowCount(body.match(/^ *\{/gm)?.length ?? 0);
  return body
    .split('\n')
    .flatMap((text, index) =>
      text.trim() === '' ? [] : fromJson(parseJson(text, firstLine + index), firstLine + index),
    );
}

function fromJson(item: unknown, line: number): Row {
  if (typeof item !== 'object' || item === null || Array.isArray(item))
    throw new InputError('A row must be a JSON object with "at" and "project".', line);
  const row: Row = { line };
  for (const [name, value] of Object.entries(item as Record<string, unknown>)) {
    const column = columnNamed(name);
    if (!column || value === null) continue;
    if (typeof value !== 'string' && typeof value !== 'number')
      throw new InputError(`${quoted(name)} must be a text or a number.`, line);
    fill(row, column, String(value));
  }
  return row;
}

function fill(row: Row, column: Column, cell: string): void {
  const value = cell.trim();
  if (value !== '' && (column === 'project' || !MISSING.has(value))) row[column] = value;
}
