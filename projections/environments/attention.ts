import type { AttentionQuery, Page } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import type { WatchedEnvironment } from '../../src/domain/index.js';
import { Conditions, type Scope } from '../conditions.js';
import { DEFAULT_PAGE_SIZE, selectWithinBytes, type Shape, toPage } from '../select.js';
import { VIEWS } from '../view.js';
import type { EnvironmentRef } from './queries.js';
import { isLiveFromBefore, narrowToSearch, type Present } from './search.js';
import { readWhole, wholeSql } from './stored.js';

type Row = EnvironmentRef & { readonly age: number; readonly body: string };

/** The environments that need attention, the latest first. */
export async function listAttention(
  database: Queryable,
  query: AttentionQuery,
  scope: Scope,
  present: Present,
): Promise<Page<WatchedEnvironment> & { total: number }> {
  const { now, recovery } = present;
  const { limit = DEFAULT_PAGE_SIZE, cursor } = query;
  const where = new Conditions().place(query, scope);
  narrowToSearch(where, query.search, present);
  const hasFailure = `attention_until > ${where.parameter(now)}`;
  // A recovery is one event for all environments, so no row says that it made `live` uncertain.
  where.add(recovery ? `(${hasFailure} or ${isLiveFromBefore(recovery, where)})` : hasFailure);
  const [counted] = await database.query<{ total: number }>(
    `select count(*)::int as total from ${VIEWS}.environments where ${where.toString()}`,
    [...where.values],
  );

  // Negated, the time sorts in the same direction as the names. What only a recovery put here comes last.
  const shape: Shape<Row, WatchedEnvironment> = {
    table: `(select *, case when ${hasFailure} then -attention_since else 0 end as age from ${VIEWS}.environments) as aged`,
    columns: 'age, project, environment',
    ...wholeSql(VIEWS, 'page'),
    item: readWhole,
  };
  if (cursor) {
    const [since, project, ...environment] = cursor.split(',');
    where.after(shape.columns, [-Number(since), project, environment.join(',')]);
  }
  const selection = await selectWithinBytes(database, shape, { where, order: shape.columns, limit });
  const page = toPage(
    selection,
    ({ age, project, environment }) => `${Math.abs(age)},${project},${environment}`,
  );
  return { ...page, total: counted?.total ?? 0 };
}
