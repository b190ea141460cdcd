import { CsvError, parse } from '#csv-parse';
import { quoted } from '../../wording/index.js';
import { InputError } from '../input-error.js';
import { checkRowCount } from '../input-limits.js';
import { PSQL_FOOTER } from './ruled-table.js';
import type { Row, Table } from './table.js';

export const DELIMITERS = [',', ';', '\t', '|'];

/** Reads CSV or its like, from the header on. */
export function readDelimited(body: string, firstLine: number, delimiter: string): Table {
  const [header = [], ...records] = parseCsv(body, delimiter, firstLine);
  const columns = header.map((name) => name.trim());
  const rows: Row[] = [];
  let nextLine = firstLine + 1;
  for (const cells of records) {
    const line = nextLine++;
    for (const cell of cells) if (cell.includes('\n')) nextLine += cell.split('\n').length - 1;
    const filled = cells.findLastIndex((cell) => cell.trim() !== '') + 1;
    // Files that were joined end to end repeat their header.
    if (filled === 0 || cells.every((cell, index) => cell.trim() === columns[index])) continue;
    if (cells.length === 1 && PSQL_FOOTER.test(cells[0] ?? '')) continue;
    if (filled > columns.length) {
      const sizes = `The row has ${cells.length} cells and the header ${columns.length}.`;
      throw new InputError(`${sizes} Quote cells that hold ${quoted(delimiter)}.`, line);
    }
    rows.push({ where: line, cells });
  }
  return { columns, rows, hasFixedWidth: true };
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
