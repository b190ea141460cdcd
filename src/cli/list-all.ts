import type { Page } from '../client/index.js';
import { allItems, type Paged } from '../client/paging.js';
import { tell } from './output.js';

/** Every item of a list, with a warning if the server has left projects out of it. */
export function listAll<Query extends Paged, Item>(
  list: (query: Query) => Promise<Page<Item>>,
  query: Query,
): AsyncGenerator<Item> {
  let warned = false;
  return allItems(async (pageQuery) => {
    const page = await list(pageQuery);
    if (page.quarantined && !warned) {
      warned = true;
      warnOfQuarantine(page.quarantined);
    }
    return page;
  }, query);
}

export function warnOfQuarantine(projects: readonly string[] | undefined): void {
  if (!projects) return;
  tell(
    `This list leaves out ${projects.join(', ')}, whose views are damaged. \`shiplock rebuild\` repairs them.`,
    'yellow',
  );
}
