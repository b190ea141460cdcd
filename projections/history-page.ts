import type { Page } from '../src/contract/index.js';
import type { Queryable } from '../src/database/database.js';
import { restrictToPeriod } from './audit/time-order.js';
import type { Conditions, Scope } from './conditions.js';
import { DEFAULT_PAGE_SIZE, selectWithinBytes, type Shape, toPage } from './select.js';

interface HistoryQuery {
  readonly project?: string;
  readonly environment?: string;
  readonly actor?: string;
  readonly since?: string;
  readonly until?: string;
  readonly order?: 'asc' | 'desc';
  readonly limit?: number;
  readonly cursor?: string;
}

/**
 * A page in the order of the log, of a table with a `seq`, a place, an `actor` and a time. The filters that all lists
 * of history share are added to `where`.
 */
export async function historyPage<Row extends { seq: number; body: string }, Item>(
  database: Queryable,
  shape: Shape<Row, Item>,
  timeColumn: string,
  where: Conditions,
  query: HistoryQuery,
  scope: Scope,
): Promise<Page<Item>> {
  const { project, environment, order = 'desc', limit = DEFAULT_PAGE_SIZE } = query;
  // Given `project =`, PostgreSQL may walk the whole log for a large project, hoping to meet it soon. A range of one
  // name, with the name in the order, leaves it only the indexes that start at the project.
  const isOneProject = project !== undefined && !project.includes('*');
  if (isOneProject) where.compare('project >=', project).compare('project <=', project);
  where
    .place(isOneProject ? { environment } : query, scope)
    .compare('actor =', query.actor)
    .compare(order === 'desc' ? 'seq <' : 'seq >', query.cursor);
  await restrictToPeriod(database, where, timeColumn, query);

  const byProject = isOneProject ? `project ${order}, ` : '';
  const select = { where, order: `${byProject}seq ${order}`, limit };
  return toPage(await selectWithinBytes(database, shape, select), (row) => String(row.seq));
}
