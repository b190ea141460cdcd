import { type EnvironmentsQuery, LIMITS, type Page } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { type EnvironmentState, isoTime } from '../../src/domain/index.js';
import { type Columns, selectRows } from '../columns.js';
import { Conditions, type Scope } from '../conditions.js';
import { DEFAULT_PAGE_SIZE, selectWithinBytes, type Shape, toPage } from '../select.js';
import { VIEWS } from '../view.js';
import { readWhole, wholeSql } from './stored.js';

export interface Place {
  readonly project: string;
  readonly environment: string;
}

const PLACE: Columns<Place> = {
  project: ['text', ({ project }) => project],
  environment: ['text', ({ environment }) => environment],
};

const environmentStates: Shape<Place & { body: string }, EnvironmentState> = {
  table: `${VIEWS}.environments`,
  columns: 'project, environment',
  ...wholeSql(VIEWS, 'page'),
  item: readWhole,
};

/** Those of the given environments that have ever been used. */
export async function loadEnvironments(
  database: Queryable,
  places: readonly Place[],
  schema = VIEWS,
): Promise<EnvironmentState[]> {
  const wanted = selectRows(PLACE, places);
  // The limit keeps this a lookup per place, whatever the planner believes of the table's size.
  const rows = await database.query<{ body: string }>(
    `select ${wholeSql(schema, 'found').body} as body from (${wanted.sql}) as place,
       lateral (select * from ${schema}.environments where project = place.project and environment = place.environment limit 1) as found`,
    wanted.values,
  );
  return rows.map(readWhole);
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
  const select = { where, order: 'project, environment', limit };
  return toPage(
    await selectWithinBytes(database, environmentStates, select),
    (row) => `${row.project},${row.environment}`,
  );
}

const DUE_PAGE_SIZE = 500;

/** The environments in which a deadline has passed. */
export async function* dueEnvironments(database: Queryable, now: number): AsyncIterable<EnvironmentState[]> {
  const places = await database.query<Place & { bytes: number }>(
    `select project, environment, ${wholeSql(VIEWS, 'due').bytes} as bytes
     from ${VIEWS}.environments as due where due_at <= $1 order by due_at`,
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
