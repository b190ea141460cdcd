import { quoted } from '../../wording/index.js';
import { InputError } from '../input-error.js';
import type { Field } from './reading.js';

export interface Row {
  /** Its line, or its place in a JSON list. */
  readonly where: number | string;
  /** In the order of the columns. A JSON row has no cell for a key that it lacks, and may have a list in one. */
  readonly cells: readonly (string | unknown[] | undefined)[];
}

export interface Table {
  readonly columns: readonly string[];
  readonly rows: readonly Row[];
  /** Every row should have a cell for every column, which is not so in JSON. */
  readonly hasFixedWidth: boolean;
}

/** How databases and data tools write a missing value. Case matters: Nat and Nan are people. */
const MISSING = new Set(['null', 'NULL', 'Null', '\\N', 'n/a', 'N/A', 'nan', 'NaN', 'NaT']);
const ZERO_TIME_OF_GO = '0001-01-01T00:00:00Z';

export class Column {
  /** @param indexes More than one if the name is repeated, or is spelled in several ways. */
  constructor(
    readonly name: string,
    readonly indexes: readonly number[],
  ) {}

  /** The trimmed cell. It is empty if it is blank, and undefined if the row does not have it at all. */
  raw({ cells, where }: Row): string | undefined {
    let found: string | undefined;
    for (const index of this.indexes) {
      const cell = cells[index];
      if (typeof cell === 'object')
        throw new InputError(`${quoted(this.name)} must be a text or a number.`, where);
      const text = cell?.trim();
      if (found && text && text !== found)
        throw new InputError(
          `The row has the column ${quoted(this.name)} twice, with different values.`,
          where,
        );
      found ||= text ?? found;
    }
    return found;
  }

  value(row: Row): string | undefined {
    const text = this.raw(row);
    return !text || MISSING.has(text) || text === ZERO_TIME_OF_GO ? undefined : text;
  }
}

/** Only `at` and `outcome` may have more than one column. */
export type Columns = Record<Field, Column[]>;
