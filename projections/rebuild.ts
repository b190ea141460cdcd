import { Readable } from 'node:stream';
import PQueue from 'p-queue';
import type { Database, Queryable } from '../src/database/database.js';
import type { EventStore, LogPage } from '../src/store/event-store.js';
import { followLog } from '../src/store/follow-log.js';
import type { Storage as OpenStorage } from '../src/store/open-storage.js';
import { dropErasureIndexes } from './erasure.js';
import { Projector } from './projector.js';
import {
  ALL_VIEWS,
  createIndexes,
  createTables,
  lockViewsSchema,
  readCheckpoint,
  VIEWS_VERSION,
} from './schema.js';
import { VIEWS } from './view.js';

const SCRATCH = 'shiplock_rebuild';
const STATEMENTS_AT_ONCE = 3;

export type Storage = Pick<OpenStorage, 'database' | 'store'>;

export type ProgressListener = (eventsFolded: number) => void;

async function alterEveryTable(transaction: Queryable, schema: string, change: string): Promise<void> {
  const tables = await transaction.query<{ name: string }>(
    `select oid::regclass::text as name from pg_class where relnamespace = $1::regnamespace and relkind = 'r'`,
    [schema],
  );
  await transaction.query(tables.map(({ name }) => `alter table ${name} ${change}`).join(';'));
}

/** Empty views in `schema`, in place of whatever an interrupted run left there. */
export async function scratchViews(database: Database, schema: string): Promise<Projector> {
  await database.transaction(
    async (transaction) => {
      await transaction.query(`drop schema if exists ${schema} cascade`);
      await createTables(transaction, schema);
      // It would read each table while it grows, and an index would then wait a second for it to give way.
      await alterEveryTable(transaction, schema, 'set (autovacuum_enabled = off)');
    },
    { slow: true },
  );
  return new Projector(database, schema, await readCheckpoint(database, schema));
}

async function foldToHead(
  store: EventStore,
  projector: Projector,
  onProgress: ProgressListener,
): Promise<void> {
  // The stream reads the next page while this one is written.
  const pages: AsyncIterable<LogPage> = Readable.from(followLog(store, projector.checkpoint.position));
  for await (const page of pages) {
    await projector.apply(page);
    onProgress(projector.checkpoint.seq);
  }
}

async function runSideBySide(database: Database, statements: readonly string[]): Promise<void> {
  const queue = new PQueue({ concurrency: database.shared ? STATEMENTS_AT_ONCE : 1 });
  const run = (sql: string) => () =>
    database.transaction((transaction) => transaction.query(sql), { slow: true });
  // After a failure, no more are started.
  await queue.addAll(statements.map(run)).finally(() => queue.clear());
}

/** Builds the views anew beside the old ones and swaps them in, so replicas can serve throughout. Returns the events folded. */
export async function rebuildViews(
  { database, store }: Storage,
  onProgress: ProgressListener = () => {},
): Promise<number> {
  const projector = await scratchViews(database, SCRATCH);
  await foldToHead(store, projector, onProgress);
  await runSideBySide(database, createIndexes(SCRATCH));
  await runSideBySide(
    database,
    ALL_VIEWS.map(({ table }) => `analyze ${SCRATCH}.${table}`),
  );
  await foldToHead(store, projector, onProgress);

  await database.transaction(
    async (transaction) => {
      const isInUse = async (table: string): Promise<boolean> =>
        database.shared &&
        (await transaction.query(`select where to_regclass('${VIEWS}.${table}') is not null`)).length > 0;
      await lockViewsSchema(transaction);
      if (await isInUse('checkpoint')) {
        // With the replicas' projectors held still, the new views cannot end up behind the old.
        await transaction.query(`lock table ${VIEWS}.checkpoint`);
        await foldToHead(store, projector, onProgress);
      }
      const built = await readCheckpoint(transaction, SCRATCH, 'for update');
      if (built.seq !== projector.checkpoint.seq)
        throw new Error('Another rebuild has started. Let that one finish.');
      await dropErasureIndexes(transaction, SCRATCH);
      await alterEveryTable(transaction, SCRATCH, 'reset (autovacuum_enabled)');
      // Readers take this table and then others. Dropping those first could deadlock with them.
      if (await isInUse('environments')) await transaction.query(`lock table ${VIEWS}.environments`);
      await transaction.query(
        `drop schema if exists ${VIEWS} cascade; alter schema ${SCRATCH} rename to ${VIEWS}`,
      );
    },
    { slow: true },
  );
  return projector.checkpoint.seq;
}

/** Rebuilds the views of an earlier release. Of replicas that start together, one does it and the others wait. */
export async function upgradeViews(storage: Storage): Promise<void> {
  const { database } = storage;
  const rebuildIfOld = async (): Promise<void> => {
    if ((await readCheckpoint(database, VIEWS)).version < VIEWS_VERSION) await rebuildViews(storage);
  };
  if (!database.shared) return rebuildIfOld();
  await database.urgent.transaction(
    async (transaction) => {
      await transaction.query(`select pg_advisory_xact_lock(hashtext('${SCRATCH}'))`);
      await rebuildIfOld();
    },
    { slow: true },
  );
}
