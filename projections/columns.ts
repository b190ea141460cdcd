/*
 * A page's rows travel as one parameter per column, a value to a line. That spares both sides the escaping of an
 * array literal, which costs more than the rest of the write when values are JSON. No value may hold a line break.
 */

export function lines<Row>(
  rows: readonly Row[],
  value: (row: Row) => string | number | boolean | null,
): string {
  return rows.map(value).join('\n');
}

/** The SQL that turns parameter number `parameter`, made by `lines`, back into an array. An empty line is null. */
export function column(parameter: number, type = 'text'): string {
  return `string_to_array($${parameter}::text, E'\\n', '')::${type}[]`;
}
