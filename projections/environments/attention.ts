import sql from 'sql-template-tag';
import type { AttentionQuery, EnvironmentRef, Page } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import type { WatchedEnvironment } from '../../src/domain/index.js';
import { inScope, type ReadScope } from '../scope.js';
import { DEFAULT_PAGE_SIZE, selectWithinBytes, type Shape, toPage } from '../select.js';
import { after, allOf, anyOf, run } from '../sql.js';
import { view, VIEWS } from '../view.js';
import { isLiveFromBefore, matchesSearch, type Present } from './search.js';
import { readWhole, wholeSql } from './stored.js';

type Row = EnvironmentRef & { readonly age: number; readonly body: string };

/** The environments that need attention, the latest first. */
export async function listAttention(
  database: Queryable,
  query: AttentionQuery,
  scope: ReadScope,
  present: Present,
): Promise<Page<WatchedEnvironment> & { total: number }> {
  const { now, recovery } = present;
  const { limit = DEFAULT_PAGE_SIZE, cursor } = query;
  const hasFailure = sql`attention_until > ${now}`;
  let where = allOf(
    inScope(query, scope),
    matchesSearch(query.search, present),
    // A recovery is one event for all environments, so no row says that it made `live` uncertain.
    anyOf(hasFailure, recovery && isLiveFromBefore(recovery)),
  );
  const count = sql`select count(*)::int as total from ${view('environments')} where ${where}`;
  const [counted] = await run<{ total: number }>(database, count);

  // Negated, the time sorts in the same direction as the names. What only a recovery put here comes last.
  const shape: Shape<Row, WatchedEnvironment> = {
    table: sql`(select *, case when ${hasFailure} then -attention_since else 0 end as age from ${view('environments')}) as aged`,
    columns: 'age, project, environment',
    ...wholeSql(VIEWS, 'page'),
    item: readWhole,
  };
  if (cursor) {
    const [since, project, ...environment] = cursor.split(',');
    where = allOf(where, after(shape.columns, [-Number(since), project, environment.join(',')]));
  }
  const selection = await selectWithinBytes(database, shape, { where, order: shape.columns, limit });
  const page = toPage(
    selection,
    ({ age, project, environment }) => `${Math.abs(age)},${project},${environment}`,
  );
  return { ...page, total: counted?.total ?? 0 };
}
