import type { Database } from '../src/database/database.js';
import type { EventStore } from '../src/store/event-store.js';
import { readBetween } from '../src/store/whole-log.js';
import { Projector } from './projector.js';
import { ALL_VIEWS, createIndexes, createTables, lockViewsSchema, readCheckpoint } from './schema.js';
import { VIEWS } from './view.js';

const SCRATCH = 'shiplock_rebuild';
const STATEMENTS_AT_ONCE = 3;

export interface Storage {
  readonly database: Database;
  readonly store: EventStore;
}

export type ProgressListener = (eventsFolded: number) => void;

/** Empty views in `schema`, in place of whatever an interrupted run left there. */
export async function scratchViews(database: Database, schema: string): Promise<Projector> {
  await database.transaction(
    async (transaction) => {
      await transaction.query(`drop schema if exists ${schema} cascade`);
      await createTables(transaction, schema);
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
  let writing: Promise<void> = Promise.resolve();
  try {
    // The next page is read while this one is written.
    for await (const page of readBetween(store, projector.checkpoint.position, await store.head())) {
      await writing;
      writing = projector.apply(page).then(() => onProgress(projector.checkpoint.seq));
      // A failure is thrown where it is awaited, and must not count as unhandled until then.
      writing.catch(() => {});
    }
  } finally {
    await writing;
  }
}

async function runSideBySide(database: Database, statements: readonly string[]): Promise<void> {
  const remaining = statements.values();
  const work = async (): Promise<void> => {
    for (const sql of remaining)
      await database.transaction((transaction) => transaction.query(sql), { slow: true });
  };
  await Promise.all(Array.from({ length: database.shared ? STATEMENTS_AT_ONCE : 1 }, work));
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
      await lockViewsSchema(transaction);
      const [old] = await transaction.query<{ exists: boolean }>(
        `select to_regclass('${VIEWS}.checkpoint') is not null as exists`,
      );
      if (old?.exists && database.shared) {
        // With the replicas' projectors held still, the new views cannot end up behind the old.
        await transaction.query(`lock table ${VIEWS}.checkpoint`);
        await foldToHead(store, projector, onProgress);
      }
      const built = await readCheckpoint(transaction, SCRATCH, 'for update');
      if (built.seq !== projector.checkpoint.seq)
        throw new Error('Another rebuild has started. Let that one finish.');
      await transaction.query(
        `drop schema if exists ${VIEWS} cascade; alter schema ${SCRATCH} rename to ${VIEWS}`,
      );
    },
    { slow: true },
  );
  return projector.checkpoint.seq;
}
