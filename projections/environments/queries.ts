import sql, { raw, type Sql } from 'sql-template-tag';
import { environmentKey } from '../../src/collections/environment-key.js';
import type { EnvironmentRef, EnvironmentsQuery, Page } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { emptyEnvironment, type EnvironmentState, isoTime } from '../../src/domain/index.js';
import { type Columns, selectRows } from '../columns.js';
import { inScope, type ReadScope } from '../scope.js';
import { DEFAULT_PAGE_SIZE, selectWithinBytes, type Shape, toPage } from '../select.js';
import { after, allOf, compare, run } from '../sql.js';
import { view, VIEWS } from '../view.js';
import { matchesSearch, type Present } from './search.js';
import { keyOf, readOutline, readWhole, wholeSql } from './stored.js';

const REF_COLUMNS: Columns<EnvironmentRef> = {
  project: ['text', ({ project }) => project],
  environment: ['text', ({ environment }) => environment],
};

const environmentStates: Shape<EnvironmentRef & { body: string }, EnvironmentState> = {
  table: view('environments'),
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
  return lookupOf((await selectBodies(database, distinct(refs), VIEWS, sql`found.body`)).map(readOutline));
}

/** Gives each environment whole, however often `refs` name it. */
export async function loadEachOnce(
  database: Queryable,
  refs: readonly EnvironmentRef[],
): Promise<(ref: EnvironmentRef) => EnvironmentState> {
  return lookupOf(await loadEnvironments(database, distinct(refs)));
}

export function distinct(refs: readonly EnvironmentRef[]): EnvironmentRef[] {
  return [...new Map(refs.map((ref) => [environmentKey(ref), ref])).values()];
}

function lookupOf(found: readonly EnvironmentState[]): (ref: EnvironmentRef) => EnvironmentState {
  const byKey = new Map(found.map((state) => [keyOf(state), state]));
  return (ref) => byKey.get(environmentKey(ref)) ?? emptyEnvironment(ref.project, ref.environment);
}

function selectBodies(
  database: Queryable,
  refs: readonly EnvironmentRef[],
  schema: string,
  body: Sql,
): Promise<{ body: string }[]> {
  // The limit keeps this one lookup for each, whatever the planner believes of the table's size.
  return run(
    database,
    sql`select ${body} as body from (${selectRows(REF_COLUMNS, refs)}) as ref,
       lateral (select * from ${raw(schema)}.environments where project = ref.project and environment = ref.environment limit 1) as found`,
  );
}

export async function listEnvironments(
  database: Queryable,
  query: EnvironmentsQuery,
  scope: ReadScope,
  present: Present,
): Promise<Page<EnvironmentState>> {
  const { limit = DEFAULT_PAGE_SIZE, cursor } = query;
  const order = 'project, environment';
  const where = allOf(
    inScope(query, scope),
    sql`not unknown_name`,
    compare('busy =', query.busy),
    compare('destroyed =', query.destroyed),
    matchesSearch(query.search, present),
    // An environment's name may hold a comma, and a project's may not.
    !!cursor && after(order, /^([^,]*),(.*)$/su.exec(cursor)?.slice(1) ?? []),
  );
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
    const isDue = sql`due_at <= ${dueBy === undefined ? 'infinity' : isoTime(dueBy)}`;
    const where = allOf(isDue, last && after(order, [last.due_at, last.project, last.environment]));
    const select = { where, order, limit: DUE_PAGE_SIZE };
    const { items, stoppedAt } = await selectWithinBytes(database, shape, select);
    if (items.length > 0) yield items.flat();
    last = stoppedAt;
  } while (last);
}
