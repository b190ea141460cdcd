import { LIMITS, type Page } from '../src/contract/index.js';
import type { Queryable } from '../src/database/database.js';

/** The projects and environments that a reader may see, as patterns. Null means all. */
export interface Scope {
  readonly projects: readonly string[] | null;
  readonly environments: readonly string[] | null;
}

export const EVERYWHERE: Scope = { projects: null, environments: null };

export const DEFAULT_PAGE_SIZE = 50;

/** A WHERE clause under construction. Callers' values only ever become parameters. */
export class Conditions {
  readonly values: unknown[] = [];
  private readonly parts: string[] = [];

  parameter(value: unknown): string {
    return `$${this.values.push(value)}`;
  }

  add(sql: string): this {
    this.parts.push(sql);
    return this;
  }

  /** Adds `left value`, such as `at >= $1`, unless the value is absent. */
  compare(left: string, value: unknown): this {
    return value === undefined ? this : this.add(`${left} ${this.parameter(value)}`);
  }

  oneOf(column: string, values: readonly string[] | undefined): this {
    // Only a plain equality lets PostgreSQL read an index in order.
    if (!values || values.length === 1) return this.compare(`${column} =`, values?.[0]);
    return this.add(`${column} = any(${this.parameter(values)}::text[])`);
  }

  matches(column: string, patterns: readonly string[] | null): this {
    if (!patterns || patterns.includes('*')) return this;
    const tests = patterns.map((pattern) =>
      pattern.includes('*')
        ? `${column} like ${this.parameter(pattern.replaceAll('_', '\\_').replaceAll('*', '%'))}`
        : `${column} = ${this.parameter(pattern)}`,
    );
    return this.add(`(${tests.join(' or ')})`);
  }

  /** Narrows to the place asked for and to the reader's scope. */
  place(asked: { project?: string; environment?: string }, scope: Scope): this {
    return this.matches('project', asked.project ? [asked.project] : null)
      .matches('environment', asked.environment ? [asked.environment] : null)
      .matches('project', scope.projects)
      .matches('environment', scope.environments);
  }

  toString(): string {
    return this.parts.join(' and ') || 'true';
  }
}

interface Select {
  readonly columns: string;
  readonly from: string;
  readonly where: Conditions;
  readonly order: string;
  readonly limit: number;
  readonly bytes?: number;
}

/**
 * Up to `limit` rows with their `body`, ending early with the one that reaches `bytes`.
 * The bodies of the rest never leave the database.
 */
export async function selectWithinBytes<Row extends { body: string }>(
  database: Queryable,
  { columns, from, where, order, limit, bytes = LIMITS.pageBytes }: Select,
): Promise<{ rows: Row[]; hasMore: boolean }> {
  const found = await database.query<Row>(
    `select ${columns}, case
       when sum(octet_length(body)) over (order by ${order} rows unbounded preceding) - octet_length(body) < ${where.parameter(bytes)}
       then body end as body
     from (select ${columns}, body from ${from} where ${where.toString()} order by ${order} limit ${where.parameter(limit + 1)}) as page
     order by ${order}`,
    where.values,
  );
  const rows = found.filter((row, index) => index < limit && row.body !== null);
  return { rows, hasMore: rows.length < found.length };
}

export function toPage<Row, Item>(
  { rows, hasMore }: { rows: readonly Row[]; hasMore: boolean },
  item: (row: Row) => Item,
  cursor: (row: Row) => string,
): Page<Item> {
  const last = hasMore ? rows.at(-1) : undefined;
  return { items: rows.map(item), next: last === undefined ? null : cursor(last) };
}
