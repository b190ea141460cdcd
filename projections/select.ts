import sql, { raw, type Sql } from 'sql-template-tag';
import { LIMITS, type Page } from '../src/contract/index.js';
import type { Queryable } from '../src/database/database.js';
import { run } from './sql.js';

export const DEFAULT_PAGE_SIZE = 50;

/** How a table's rows become items. Its SQL may call the row `page`. */
export interface Shape<Row, Item> {
  readonly table: Sql;
  /** What a row needs besides its `body`. */
  readonly columns: string;
  /** The body and the item's size, where the column `body` is not all of it. */
  readonly body?: Sql;
  readonly bytes?: Sql;
  item(row: Row): Item;
}

interface Select {
  readonly where: Sql;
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
  const { table, columns, body = sql`body`, bytes: size = sql`octet_length(body)` } = shape;
  const byOrder = raw(`order by ${order}`);
  const earlierBytes = sql`sum(${size}) over (${byOrder} rows between unbounded preceding and 1 preceding)`;
  const found = await run<Row>(
    database,
    sql`select ${raw(columns)}, case when coalesce(${earlierBytes}, 0) < ${bytes} then ${body} end as body
     from (select * from ${table} where ${where} ${byOrder} limit ${limit + 1}) as page ${byOrder}`,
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
