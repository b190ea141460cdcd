import type { Page, ReservedSlug, SlugsQuery } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { DEFAULT_PAGE_SIZE, selectWithinBytes, type Shape, toPage } from '../select.js';
import { allOf, compare } from '../sql.js';
import { view } from '../view.js';

const reservedSlugs: Shape<{ slug: string; body: string }, ReservedSlug> = {
  table: view('slugs'),
  columns: 'slug',
  item: ({ body }) => JSON.parse(body) as ReservedSlug,
};

export async function listSlugs(
  database: Queryable,
  project: string,
  { cursor, limit = DEFAULT_PAGE_SIZE }: SlugsQuery,
): Promise<Page<ReservedSlug>> {
  const where = allOf(compare('project =', project), compare('slug >', cursor));
  const found = await selectWithinBytes(database, reservedSlugs, { where, order: 'slug', limit });
  return toPage(found, ({ slug }) => slug);
}
