import { environmentKey } from '../../src/collections/environment-key.js';
import type { EnvironmentsQuery, Page } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { emptyEnvironment, type EnvironmentState, isoTime } from '../../src/domain/index.js';
import { type Columns, selectRows } from '../columns.js';
import { Conditions, type Scope } from '../conditions.js';
import { DEFAULT_PAGE_SIZE, selectWithinBytes, type Shape, toPage } from '../select.js';
import { VIEWS } from '../view.js';
import { narrowToSearch, type Present } from './search.js';
import { keyOf, readOutline, readWhole, wholeSql } from './stored.js';

export interface EnvironmentRef {
  readonly project: string;
  readonly environment: string;
}

const REF_COLUMNS: Columns<EnvironmentRef> = {
  project: ['text', ({ project }) => project],
  environment: ['text', ({ environment }) => environment],
};

const environmentStates: Shape<EnvironmentRef & { body: string }, EnvironmentState> = {
  table: `${VIEWS}.environments`,
  columns: 'project, environment',
  ...wholeSql(VIEWS, 'page'),
  item: readWhole,
};

/** Those of the given environments that have ever been used. */
export async function loadEnvironments(
  database: Queryable,
  refs: readonly EnvironmentRef[],
  schema = VIEWS,
): Promise<EnvironmentState[]> {
  return (await selectBodies(database, refs, schema, wholeSql(schema, 'found').body)).map(readWhole);
}

/** Gives each environment without its deployments, which is enough to say what holds a waiter back. */
export async function loadHolds(
  database: Queryable,
  refs: readonly EnvironmentRef[],
): Promise<(ref: EnvironmentRef) => EnvironmentState> {
  const distinct = new Map(refs.map((ref) => [environmentKey(ref), ref]));
  const found = (await selectBodies(database, [...distinct.values()], VIEWS, 'found.body')).map(readOutline);
  const byKey = new Map(found.map((state) => [keyOf(state), state]));
  return (ref) => byKey.get(environmentKey(ref)) ?? emptyEnvironment(ref.project, ref.environment);
}

function selectBodies(
  database: Queryable,
  refs: readonly EnvironmentRef[],
  schema: string,
  body: string,
): Promise<{ body: string }[]> {
  const wanted = selectRows(REF_COLUMNS, refs);
  // The limit keeps this one lookup for each, whatever the planner believes of the table's size.
  return database.query(
    `select ${body} as body from (${wanted.sql}) as ref,
       lateral (select * from ${schema}.environments where project = ref.project and environment = ref.environment limit 1) as found`,
    wanted.values,
  );
}

export async function listEnvironments(
  database: Queryable,
  query: EnvironmentsQuery,
  scope: Scope,
  present: Present,
): Promise<Page<EnvironmentState>> {
  const { limit = DEFAULT_PAGE_SIZE, cursor } = query;
  const where = new Conditions()
    .place(query, scope)
    .compare('busy =', query.busy)
    .compare('destroyed =', query.destroyed);
  narrowToSearch(where, query.search, present);
  const order = 'project, environment';
  // An environment's name may hold a comma, and a project's may not.
  if (cursor) where.after(order, /^([^,]*),(.*)$/su.exec(cursor)?.slice(1) ?? []);
  const select = { where, order, limit };
  return toPage(
    await selectWithinBytes(database, environmentStates, select),
    (row) => `${row.project},${row.environment}`,
  );
}

const DUE_PAGE_SIZE = 500;

type DueRow = EnvironmentRef & { readonly due_at: Date; readonly body: string };

/** The environments with a deadline up to `dueBy`, or with any. A damaged one holds up no other, and goes to `onDamage`. */
export async function* dueEnvironments(
  database: Queryable,
  dueBy: number | undefined,
  onDamage: (error: unknown) => void,
): AsyncIterable<EnvironmentState[]> {
  const order = 'due_at, project, environment';
  const shape: Shape<DueRow, EnvironmentState[]> = {
    ...environmentStates,
    columns: order,
    item(row) {
      try {
        return [readWhole(row)];
      } catch (error) {
        onDamage(error);
        return [];
      }
    },
  };
  let last: DueRow | undefined;
  do {
    const where = new Conditions().compare('due_at <=', dueBy === undefined ? 'infinity' : isoTime(dueBy));
    if (last) where.after(order, [last.due_at, last.project, last.environment]);
    const { items, stoppedAt } = await selectWithinBytes(database, shape, {
      where,
      order,
      limit: DUE_PAGE_SIZE,
    });
    if (items.length > 0) yield items.flat();
    last = stoppedAt;
  } while (last);
}
