import sql, { join, raw, type Sql } from 'sql-template-tag';

/*
 * A page's rows travel as one parameter per column, a value to a line. That spares both sides the escaping of an
 * array literal, which costs more than the rest of the write when values are JSON.
 */

/** `prose` is text that may be empty or hold line breaks, and so travels as an array after all. */
type ColumnType = 'text' | 'prose' | 'bigint' | 'boolean' | 'timestamptz';

/** By name: each column's type, and its value in a row. */
export type Columns<Row> = Record<string, [ColumnType, (row: Row) => string | number | boolean | null]>;

/** A SELECT that gives `rows`. Its `unnest`s run in step, and keep no copy of the rows as they would in a FROM. */
export function selectRows<Row>(columns: Columns<Row>, rows: readonly Row[]): Sql {
  const list = Object.entries(columns).map(([name, [type, value]]) =>
    type === 'prose'
      ? sql`unnest(${rows.map(value)}::text[]) as ${raw(name)}`
      : sql`unnest(string_to_array(${rows.map(value).join('\n')}::text, E'\\n', ''))::${raw(type)} as ${raw(name)}`,
  );
  return sql`select ${join(list, ', ')}`;
}

const ROWS_PER_INSERT = 1000;

/** The statements that insert `rows`, each made when it is asked for. */
export function* insertRows<Row>(
  table: string,
  columns: Columns<Row>,
  rows: readonly Row[],
  onConflict = '',
): Iterable<Sql> {
  for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
    const selected = selectRows(columns, rows.slice(start, start + ROWS_PER_INSERT));
    yield sql`insert into ${raw(table)} (${raw(Object.keys(columns).join(', '))}) ${selected} ${raw(onConflict)}`;
  }
}
