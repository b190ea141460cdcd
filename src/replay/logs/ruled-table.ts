import { count } from '../../wording/index.js';
import { InputError } from '../input-error.js';
import { checkRowCount } from '../input-limits.js';
import type { Table } from './table.js';

export const BAR = /[|│]/;
export const PSQL_FOOTER = /^\((\d+) rows?\)$/;
/** How `psql` marks a value that goes on in the next line. */
const CONTINUED = /[+↵]$/;

/** A line such as `-----+-----`. The characters after the colon are those that draw boxes. */
export function isRuleLine(line: string): boolean {
  return /^[-+| :\u2500-\u257f]+$/.test(line) && /---|───/.test(line);
}

/** Reads a table as `psql` draws it, from the header on. Its cells are padded, and never quoted. */
export function readRuledTable(body: string, firstLine: number): Table {
  const [header = '', ...lines] = body.split('\n');
  checkRowCount(lines.filter((line) => BAR.test(line)).length);
  const columns = header.split(BAR).map((name) => name.trim());
  const bars = header.split('').flatMap((character, index) => (BAR.test(character) ? index : []));
  const rows: { where: number; cells: string[] }[] = [];
  let counted = 0;

  for (const [index, line] of lines.entries()) {
    const where = firstLine + 1 + index;
    const [, total] = PSQL_FOOTER.exec(line.trim()) ?? [];
    if (total !== undefined) {
      const found = rows.length - counted;
      if (Number(total) !== found)
        throw new InputError(
          `The footer counts ${count(Number(total), 'row')}, and the table has ${found}.`,
          where,
        );
      counted = rows.length;
    }
    const isAfterFooter = counted === rows.length && counted > 0 && !BAR.test(line);
    if (total !== undefined || isAfterFooter || !line.trim() || isRuleLine(line)) continue;

    let cells = line.split(BAR);
    // A value may hold a bar of its own. Then only the bars under those of the header divide cells.
    if (cells.length > columns.length && bars.every((at) => BAR.test(line[at] ?? '')))
      cells = [-1, ...bars].map((at, column) => line.slice(at + 1, bars[column]));
    if (cells.length > columns.length)
      throw new InputError(`The row has ${cells.length} cells and the header ${columns.length}.`, where);
    if (cells.every((cell, column) => cell.trim() === columns[column])) continue;

    const above = rows.at(-1)?.cells;
    if (above && cells.every((cell, column) => !cell.trim() || CONTINUED.test(above[column] ?? ''))) {
      for (const [column, start] of above.entries()) {
        // The last column is not padded, so a plus that nothing follows may be the value's own, as in "c++".
        const rest = cells[column]?.slice(1) ?? '';
        if (CONTINUED.test(start) && rest) above[column] = `${start.slice(0, -1).trim()}\n${rest}`;
      }
    } else {
      rows.push({ where, cells });
    }
  }
  return { columns, rows, hasFixedWidth: true };
}
