import sql from 'sql-template-tag';
import type { Page, ReservedSlug, SlugsQuery } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { DEFAULT_PAGE_SIZE, selectWithinBytes, type Shape, toPage } from '../select.js';
import { allOf, compare, run } from '../sql.js';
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

/** The slugs that a project still has from before its erasure, which took their events out of the audit view. */
export function slugsFromBeforeErasure(
  database: Queryable,
  project: string,
): Promise<{ slug: string; generation: number }[]> {
  return run(
    database,
    sql`select slug, generation from ${view('slugs')} where project = ${project}
      and (body::json ->> 'reservedAt')::timestamptz not in (
        select at from ${view('audit')} where project = ${project} and type = 'SlugReserved')`,
  );
}

export async function slugGenerations(
  database: Queryable,
  project: string,
  limit: number,
): Promise<Record<string, number>> {
  const rows = await run<{ slug: string; generation: number }>(
    database,
    sql`select slug, generation from ${view('slugs')} where project = ${project} order by slug limit ${limit}`,
  );
  return Object.fromEntries(rows.map(({ slug, generation }) => [slug, generation]));
}
