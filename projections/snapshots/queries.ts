import { LIMITS } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { emptyEnvironment, type EnvironmentState } from '../../src/domain/index.js';
import { Conditions, type Scope } from '../conditions.js';
import { readWhole, wholeSql } from '../environments/stored.js';
import { selectWithinBytes, type Shape } from '../select.js';
import { VIEWS } from '../view.js';

/** Less than a list's page, since an export keeps one in memory while its client reads. */
const PAGE_BYTES = 1024 * 1024;

type Row = { readonly environment: string; readonly body: string };

/** Pages of all a project's environments, by name, as they were at the start of a segment that the views have reached. */
export async function* environmentsAtSegment(
  database: Queryable,
  place: { project: string; environment?: string },
  scope: Scope,
  segment: number,
): AsyncGenerator<EnvironmentState[]> {
  let last: Row | undefined;
  do {
    const where = new Conditions().place(place, scope).compare('environment >', last?.environment);
    const shape = segment === 0 ? unused(place.project) : atSegment(where.parameter(segment));
    const select = { where, order: 'environment', limit: LIMITS.pageSize, bytes: PAGE_BYTES };
    const { items, stoppedAt } = await selectWithinBytes(database, shape, select);
    if (items.length > 0) yield items;
    last = stoppedAt;
  } while (last);
}

function unused(project: string): Shape<Row, EnvironmentState> {
  return {
    table: `${VIEWS}.environments`,
    columns: 'environment',
    body: `''`,
    bytes: '0',
    item: ({ environment }) => emptyEnvironment(project, environment),
  };
}

/** An environment is as its next snapshot found it; with none to come, it has not changed since. */
function atSegment(segmentParameter: string): Shape<Row, EnvironmentState> {
  const then = (part: 'body' | 'bytes'): string =>
    `coalesce((
       select ${wholeSql(VIEWS, 'snapshots')[part]} from ${VIEWS}.snapshots
       where project = page.project and environment = page.environment and segment >= ${segmentParameter}
       order by segment limit 1
     ), ${wholeSql(VIEWS, 'page')[part]})`;
  return {
    table: `${VIEWS}.environments`,
    columns: 'environment',
    body: then('body'),
    bytes: then('bytes'),
    item: readWhole,
  };
}
