/*
 * A page's rows travel as one parameter per column, a value to a line. That spares both sides the escaping of an
 * array literal, which costs more than the rest of the write when values are JSON.
 */

export interface Statement {
  readonly sql: string;
  readonly values: readonly unknown[];
}

/** `prose` is text that may be empty or hold line breaks, and so travels as an array after all. */
type ColumnType = 'text' | 'prose' | 'bigint' | 'boolean' | 'timestamptz';

/** By name: each column's type, and its value in a row. */
export type Columns<Row> = Record<string, [ColumnType, (row: Row) => string | number | boolean | null]>;

/** A SELECT that gives `rows`. Its `unnest`s run in step, and keep no copy of the rows as they would in a FROM. */
export function selectRows<Row>(columns: Columns<Row>, rows: readonly Row[]): Statement {
  const list = Object.entries(columns).map(([name, [type]], index) =>
    type === 'prose'
      ? `unnest($${index + 1}::text[]) as ${name}`
      : `unnest(string_to_array($${index + 1}::text, E'\\n', ''))::${type} as ${name}`,
  );
  const values = Object.values(columns).map(([type, value]) =>
    type === 'prose' ? rows.map(value) : rows.map(value).join('\n'),
  );
  return { sql: `select ${list.join(', ')}`, values };
}

const ROWS_PER_INSERT = 1000;

/** The statements that insert `rows`, each made when it is asked for. */
export function* insertRows<Row>(
  table: string,
  columns: Columns<Row>,
  rows: readonly Row[],
  onConflict = '',
): Iterable<Statement> {
  for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
    const { sql, values } = selectRows(columns, rows.slice(start, start + ROWS_PER_INSERT));
    yield { sql: `insert into ${table} (${Object.keys(columns).join(', ')}) ${sql} ${onConflict}`, values };
  }
}
