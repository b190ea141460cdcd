import type { Database, Queryable } from '../src/database/database.js';
import type { Position } from '../src/store/event-store.js';
import { auditView } from './audit/view.js';
import { deploymentsView } from './deployments/view.js';
import { environmentsView } from './environments/view.js';
import type { Quarantine } from './quarantine.js';
import { slugsView } from './slugs/view.js';
import { snapshotsView } from './snapshots/view.js';
import { samplesView } from './stats/view.js';
import { type View, VIEWS } from './view.js';

export const ALL_VIEWS: readonly View[] = [
  auditView,
  deploymentsView,
  environmentsView,
  snapshotsView,
  samplesView,
  slugsView,
];

/** Views are never migrated. Raise this when a table or a stored state changes shape, and they are rebuilt. */
export const VIEWS_VERSION = 3;

/** How far the views in a schema have got. */
export interface Checkpoint {
  readonly position: Position;
  /** The number of events folded. */
  readonly seq: number;
  readonly version: number;
  readonly quarantine: Quarantine;
}

export async function createTables(transaction: Queryable, schema: string): Promise<void> {
  await transaction.query(`
    create schema ${schema};
    create table ${schema}.checkpoint (position numeric not null, seq bigint not null, version int not null, quarantine text);
    insert into ${schema}.checkpoint values (0, 0, ${VIEWS_VERSION});
    ${ALL_VIEWS.map((view) => view.create(schema)).join('\n')}`);
  // No query looks into a body, and sorting a sample of them would be most of the work of ANALYZE.
  for (const { table } of ALL_VIEWS.filter((view) => view !== samplesView))
    await transaction.query(`alter table ${schema}.${table} alter body set statistics 0`);
}

export function createIndexes(schema: string): string[] {
  return ALL_VIEWS.flatMap(({ indexes }) => indexes.map((index) => `create index on ${schema}.${index}`));
}

/** Keeps other processes from creating or swapping the views until the transaction ends. */
export async function lockViewsSchema(transaction: Queryable): Promise<void> {
  await transaction.query(`select pg_advisory_xact_lock(hashtext('${VIEWS}'))`);
}

/** Creates empty views where there are none; the runner then fills them. */
export async function ensureViews(database: Database): Promise<Checkpoint> {
  return database.transaction(async (transaction) => {
    await lockViewsSchema(transaction);
    const found = await transaction.query('select from pg_namespace where nspname = $1', [VIEWS]);
    if (found.length === 0) await createViews(transaction);
    return readCheckpoint(transaction, VIEWS);
  });
}

/** Puts empty views in place of the present ones; the runners then fill them. */
export async function emptyViews(transaction: Queryable): Promise<void> {
  await lockViewsSchema(transaction);
  // Projectors and readers take these first, so dropping the other tables before them could deadlock.
  await transaction.query(
    `lock table ${VIEWS}.checkpoint, ${VIEWS}.environments; drop schema ${VIEWS} cascade`,
  );
  await createViews(transaction);
}

async function createViews(transaction: Queryable): Promise<void> {
  await createTables(transaction, VIEWS);
  await transaction.query(createIndexes(VIEWS).join(';'));
}

export async function readCheckpoint(
  database: Queryable,
  schema: string,
  lock: '' | 'for update' = '',
): Promise<Checkpoint> {
  // The views of an earlier release lack the last column, and their version must still be read.
  const [row] = await database.query<{ position: string; seq: number; version: number; quarantine?: string }>(
    `select position::text, seq, version, to_json(checkpoint) ->> 'quarantine' as quarantine
     from ${schema}.checkpoint ${lock}`,
  );
  if (!row) throw new Error(`The views in ${schema} have no checkpoint. Run "shiplock rebuild".`);
  return {
    ...row,
    position: BigInt(row.position),
    quarantine: JSON.parse(row.quarantine ?? '{}') as Quarantine,
  };
}

/** Gives the whole quarantine. A stream that is in it already keeps its first cause. */
export async function addToQuarantine(
  transaction: Queryable,
  schema: string,
  stream: string,
  cause: string,
): Promise<Quarantine> {
  const found = await readCheckpoint(transaction, schema, 'for update');
  const quarantine = { [stream]: cause, ...found.quarantine };
  await transaction.query(`update ${schema}.checkpoint set quarantine = $1`, [JSON.stringify(quarantine)]);
  return quarantine;
}
