import { LIMITS, type Page } from '../src/contract/index.js';
import type { Queryable } from '../src/database/database.js';
import type { Conditions } from './conditions.js';

export const DEFAULT_PAGE_SIZE = 50;

/** How a table's rows become items. Its SQL may call the row `page`. */
export interface Shape<Row, Item> {
  readonly table: string;
  /** What a row needs besides its `body`. */
  readonly columns: string;
  /** The body and the item's size, where the column `body` is not all of it. */
  readonly body?: string;
  readonly bytes?: string;
  item(row: Row): Item;
}

interface Select {
  readonly where: Conditions;
  readonly order: string;
  readonly limit: number;
  readonly bytes?: number;
}

interface Selection<Row, Item> {
  readonly items: Item[];
  /** The row of the last item, if more follow it. */
  readonly stoppedAt: Row | undefined;
}

/**
 * Up to `limit` items, ending early with the one that reaches `bytes`.
 * The bodies of the rest never leave the database.
 */
export async function selectWithinBytes<Row extends { body: string }, Item>(
  database: Queryable,
  shape: Shape<Row, Item>,
  { where, order, limit, bytes = LIMITS.pageBytes }: Select,
): Promise<Selection<Row, Item>> {
  const { table, columns, body = 'body', bytes: size = 'octet_length(body)' } = shape;
  const earlier = `order by ${order} rows between unbounded preceding and 1 preceding`;
  const found = await database.query<Row>(
    `select ${columns},
       case when coalesce(sum(${size}) over (${earlier}), 0) < ${where.parameter(bytes)} then ${body} end as body
     from (select * from ${table} where ${where.toString()} order by ${order} limit ${where.parameter(limit + 1)}) as page
     order by ${order}`,
    where.values,
  );
  const rows = found.filter((row, index) => index < limit && row.body !== null);
  return {
    items: rows.map((row) => shape.item(row)),
    stoppedAt: rows.length < found.length ? rows.at(-1) : undefined,
  };
}

export function toPage<Row, Item>(
  { items, stoppedAt }: Selection<Row, Item>,
  cursor: (row: Row) => string,
): Page<Item> {
  return { items, next: stoppedAt === undefined ? null : cursor(stoppedAt) };
}
