import sql, { join, raw, type Sql } from 'sql-template-tag';
import type { Queryable } from '../src/database/database.js';

/* For statements that are put together from parts. In a `sql` template, every value becomes a parameter. */

/** A test in a WHERE clause, or nothing to test. */
export type Condition = Sql | false | null | undefined;

export function run<Row>(database: Queryable, { text, values }: Sql): Promise<Row[]> {
  return database.query<Row>(text, values);
}

/** Runs statements one after another. Each is made while the database works on the one before. */
export async function runInTurn(database: Queryable, statements: Iterable<Sql>): Promise<void> {
  let running: Promise<unknown> | undefined;
  try {
    for (const statement of statements) {
      await running;
      running = run(database, statement);
    }
  } finally {
    await running;
  }
}

export function allOf(...conditions: Condition[]): Sql {
  return conditions.some(Boolean) ? join(conditions.filter(Boolean), ' and ') : sql`true`;
}

/** At least one of the conditions must be given. */
export function anyOf(...conditions: Condition[]): Sql {
  return join(conditions.filter(Boolean), ' or ', '(', ')');
}

/** A test such as `at >= $1`, unless the value is absent. */
export function compare(columnAndOperator: string, value: unknown): Condition {
  return value !== undefined && sql`${raw(columnAndOperator)} ${value}`;
}

export function oneOf(column: string, values: readonly string[] | undefined): Condition {
  // Only a plain equality lets PostgreSQL read an index in order.
  if (!values || values.length === 1) return compare(`${column} =`, values?.[0]);
  return sql`${raw(column)} = any(${values}::text[])`;
}

/** The rows that come after `values` in the order of `columns`. */
export function after(columns: string, values: readonly unknown[]): Sql {
  return sql`(${raw(columns)}) > (${join(values)})`;
}

/** The domain's `matchesPattern`, for a column. */
export function matches(column: string, pattern: string): Sql {
  return pattern.includes('*')
    ? sql`${raw(column)} like ${pattern.replaceAll(/[_%]/g, '\\$&').replaceAll('*', '%')}`
    : sql`${raw(column)} = ${pattern}`;
}
