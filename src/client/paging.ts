import type { Page } from '../contract/index.js';
import { LIMITS } from '../contract/limits.js';
import type { CallOptions, Connection } from './connection.js';
import { unexpectedAnswer } from './errors.js';

export interface Paged {
  readonly limit?: number;
  readonly cursor?: string;
}

export async function readPage<Item>(
  connection: Connection,
  route: string,
  query: object,
  options?: CallOptions,
): Promise<Page<Item>> {
  const page = await connection.request<Page<Item>>('GET', route, { ...options, query });
  if (!Array.isArray(page.items)) throw unexpectedAnswer(connection.url, 200);
  return page;
}

/** Every item of a list, with one page in memory at a time. `limit` caps the total here, not the page. */
export async function* allItems<Query extends Paged, Item>(
  list: (query: Query) => Promise<Page<Item>>,
  query: Query,
): AsyncGenerator<Item> {
  let { cursor, limit: left = Infinity } = query;
  do {
    const page = await list({ ...query, cursor, limit: Math.min(left, LIMITS.pageSize) });
    yield* page.items;
    left -= page.items.length;
    cursor = page.next ?? undefined;
  } while (cursor !== undefined && left > 0);
}
