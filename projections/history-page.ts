import sql, { type Sql } from 'sql-template-tag';
import type { AuditQuery, Page } from '../src/contract/index.js';
import type { Queryable } from '../src/database/database.js';
import { inPeriod } from './audit/time-order.js';
import { type Asked, inScope, type ReadScope } from './scope.js';
import { DEFAULT_PAGE_SIZE, selectWithinBytes, type Shape, toPage } from './select.js';
import { allOf, compare } from './sql.js';

type HistoryQuery = Asked & Pick<AuditQuery, 'actor' | 'since' | 'until' | 'order' | 'limit' | 'cursor'>;

/**
 * A page in the order of the log, of a table with a `seq`, a project, an environment, an `actor` and a time. The filters that all lists
 * of history share are added to `filters`.
 */
export async function historyPage<Row extends { seq: number; body: string }, Item>(
  database: Queryable,
  shape: Shape<Row, Item>,
  timeColumn: string,
  filters: Sql,
  query: HistoryQuery,
  scope: ReadScope,
): Promise<Page<Item>> {
  const { project, environment, order = 'desc', limit = DEFAULT_PAGE_SIZE } = query;
  // Given `project =`, PostgreSQL may walk the whole log for a large project, hoping to meet it soon. A range of one
  // name, with the name in the order, leaves it only the indexes that start at the project.
  const isOneProject = project !== undefined && !project.includes('*');
  const where = allOf(
    filters,
    isOneProject && sql`project >= ${project} and project <= ${project}`,
    inScope(isOneProject ? { environment } : query, scope),
    compare('actor =', query.actor),
    compare(order === 'desc' ? 'seq <' : 'seq >', query.cursor),
    await inPeriod(database, timeColumn, query),
  );

  const byProject = isOneProject ? `project ${order}, ` : '';
  const select = { where, order: `${byProject}seq ${order}`, limit };
  return toPage(await selectWithinBytes(database, shape, select), (row) => String(row.seq));
}
