import { type EnvironmentsQuery, LIMITS, type Page } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { type EnvironmentState, isoTime } from '../../src/domain/index.js';
import { column, lines } from '../columns.js';
import { Conditions, DEFAULT_PAGE_SIZE, type Scope, selectWithinBytes, toPage } from '../conditions.js';
import { VIEWS } from '../view.js';

export interface Place {
  readonly project: string;
  readonly environment: string;
}

interface Row extends Place {
  readonly body: string;
}

const stateOf = (row: Row): EnvironmentState => JSON.parse(row.body) as EnvironmentState;

/** Those of the given environments that have ever been used. */
export async function loadEnvironments(
  database: Queryable,
  places: readonly Place[],
  schema = VIEWS,
): Promise<EnvironmentState[]> {
  // The limit keeps this a lookup per place, whatever the planner believes of the table's size.
  const rows = await database.query<Row>(
    `select found.body from unnest(${column(1)}, ${column(2)}) as wanted (project, environment),
       lateral (select body from ${schema}.environments where project = wanted.project and environment = wanted.environment limit 1) as found`,
    [lines(places, (place) => place.project), lines(places, (place) => place.environment)],
  );
  return rows.map(stateOf);
}

export async function listEnvironments(
  database: Queryable,
  query: EnvironmentsQuery,
  scope: Scope,
): Promise<Page<EnvironmentState>> {
  const { limit = DEFAULT_PAGE_SIZE, cursor } = query;
  const where = new Conditions().place(query, scope).compare('busy =', query.busy);
  if (cursor) {
    const [project, environment] = cursor.split(',');
    where.add(`(project, environment) > (${where.parameter(project)}, ${where.parameter(environment)})`);
  }
  const columns = 'project, environment';
  const select = { columns, from: `${VIEWS}.environments`, where, order: columns, limit };
  return toPage(
    await selectWithinBytes<Row>(database, select),
    stateOf,
    (row) => `${row.project},${row.environment}`,
  );
}

const DUE_PAGE_SIZE = 500;

/** The environments in which a deadline has passed. */
export async function* dueEnvironments(database: Queryable, now: number): AsyncIterable<EnvironmentState[]> {
  const places = await database.query<Place & { bytes: number }>(
    `select project, environment, octet_length(body) as bytes from ${VIEWS}.environments where due_at <= $1 order by due_at`,
    [isoTime(now)],
  );
  let page: Place[] = [];
  let bytes = 0;
  for (const place of places) {
    page.push(place);
    bytes += place.bytes;
    if (page.length < DUE_PAGE_SIZE && bytes < LIMITS.pageBytes && place !== places.at(-1)) continue;
    yield await loadEnvironments(database, page);
    [page, bytes] = [[], 0];
  }
}
