import sql, { type Sql } from 'sql-template-tag';
import { LIMITS } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { emptyEnvironment, type EnvironmentState } from '../../src/domain/index.js';
import { readWhole, wholeSql } from '../environments/stored.js';
import { inScope, type ReadScope } from '../scope.js';
import { selectWithinBytes, type Shape } from '../select.js';
import { allOf, compare } from '../sql.js';
import { view, VIEWS } from '../view.js';

/** Less than a list's page, since an export keeps one in memory while its client reads. */
const PAGE_BYTES = 1024 * 1024;

type Row = { readonly environment: string; readonly body: string };

/** Pages of all a project's environments, by name, as they were at the start of a segment that the views have reached. */
export async function* environmentsAtSegment(
  database: Queryable,
  asked: { project: string; environment?: string },
  scope: ReadScope,
  segment: number,
): AsyncGenerator<EnvironmentState[]> {
  let last: Row | undefined;
  do {
    const where = allOf(inScope(asked, scope), compare('environment >', last?.environment));
    const shape = segment === 0 ? unused(asked.project) : atSegment(segment);
    const select = { where, order: 'environment', limit: LIMITS.pageSize, bytes: PAGE_BYTES };
    const { items, stoppedAt } = await selectWithinBytes(database, shape, select);
    if (items.length > 0) yield items;
    last = stoppedAt;
  } while (last);
}

function unused(project: string): Shape<Row, EnvironmentState> {
  return {
    table: view('environments'),
    columns: 'environment',
    body: sql`''`,
    bytes: sql`0`,
    item: ({ environment }) => emptyEnvironment(project, environment),
  };
}

/** An environment is as its next snapshot found it; with none to come, it has not changed since. */
function atSegment(segment: number): Shape<Row, EnvironmentState> {
  const then = (part: 'body' | 'bytes'): Sql =>
    sql`coalesce((
       select ${wholeSql(VIEWS, 'snapshots')[part]} from ${view('snapshots')}
       where project = page.project and environment = page.environment and segment >= ${segment}
       order by segment limit 1
     ), ${wholeSql(VIEWS, 'page')[part]})`;
  return {
    table: view('environments'),
    columns: 'environment',
    body: then('body'),
    bytes: then('bytes'),
    item: readWhole,
  };
}
