import type { Page } from '../src/contract/index.js';
import type { Queryable } from '../src/database/database.js';
import { narrowToPeriod } from './audit/time-order.js';
import { type Conditions, DEFAULT_PAGE_SIZE, type Scope, selectWithinBytes, toPage } from './conditions.js';

/** A table with a `seq`, a place, an `actor`, a time and a JSON `body`. */
interface HistoryTable {
  readonly name: string;
  readonly timeColumn: string;
}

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

/** A page in the order of the log, with the filters that all lists of history share added to `where`. */
export async function historyPage<Item>(
  database: Queryable,
  table: HistoryTable,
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
    .compare(`${table.timeColumn} >=`, query.since)
    .compare(`${table.timeColumn} <`, query.until)
    .compare(order === 'desc' ? 'seq <' : 'seq >', query.cursor);
  narrowToPeriod(where, query);

  const byProject = isOneProject ? `project ${order}, ` : '';
  const select = {
    columns: 'project, seq',
    from: table.name,
    where,
    order: `${byProject}seq ${order}`,
    limit,
  };
  return toPage(
    await selectWithinBytes<{ seq: number; body: string }>(database, select),
    (row) => JSON.parse(row.body) as Item,
    (row) => String(row.seq),
  );
}
