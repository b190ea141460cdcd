import type { Page } from '../contract/index.js';
import { LIMITS } from '../contract/limits.js';

export interface Paged {
  readonly limit?: number;
  readonly cursor?: string;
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
