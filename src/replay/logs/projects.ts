import { count, quoted } from '../../wording/index.js';
import { InputError } from '../input-error.js';
import { listNames } from './columns.js';
import { foldName } from './deploy-reader.js';
import type { LogFormat } from './log-formats.js';
import { type Column, type Row, type Table } from './table.js';

const GITHUB_ADDRESS = /^https?:\/\/[^/]+\/(?:api\/v3\/)?(?:repos\/)?([^/]+\/[^/]+)/;

interface Projects {
  /** For each row of the table, or undefined for a row that is left out. */
  readonly names: (string | undefined)[];
  readonly assumptions: string[];
}

/** @param wanted Names the project of a log that has one or none, and picks it from a log that has several. */
export function readProjects(
  { rows, columns }: Table,
  column: Column | undefined,
  format: LogFormat | undefined,
  wanted: string | undefined,
): Projects {
  const nameIn = (row: Row): string => {
    const text = column?.raw(row) ?? '';
    return foldName((format?.name.startsWith('GitHub') && GITHUB_ADDRESS.exec(text)?.[1]) || text);
  };
  const names = rows.map(nameIn);
  const distinct = [...new Set(names)].filter(Boolean);

  if (wanted) {
    const project = foldName(wanted);
    if (distinct.length <= 1) return { names: names.map(() => project), assumptions: [] };
    if (!distinct.includes(project))
      throw new InputError(
        `No row has the project ${quoted(wanted)}. The projects are ${listNames(distinct)}.`,
      );
    const picked = names.map((name) => (name === project ? name : undefined));
    const others = picked.filter((name) => !name).length;
    return {
      names: picked,
      assumptions: [`Left out as not of ${quoted(project)}: ${count(others, 'row')}.`],
    };
  }
  if (distinct.length === 0 && format) {
    const assumption = `No project is named: assumed that all rows are of one, here called ${quoted(format.project)}.`;
    return { names: names.map(() => format.project), assumptions: [assumption] };
  }
  if (!column) {
    throw new InputError(
      `No column names the project. The columns are ${listNames(columns)}.`,
      undefined,
      'Choose one with --column project=NAME, or name the project of all rows with --project NAME.',
    );
  }
  const unnamed = rows[names.indexOf('')];
  if (unnamed) throw new InputError(`${quoted(column.name)} is missing.`, unnamed.where);
  return { names, assumptions: [] };
}
