import type { Queryable } from '../database/database.js';
import type { Batches } from './backup/batches.js';
import type { EventStore } from './event-store.js';

export type FinishLoad = (database: Queryable) => Promise<void>;

export interface OpenLog {
  readonly store: EventStore;
  /** Where the data lives, for logs. It never holds a password. */
  readonly description: string;
  /**
   * Fills an empty store with a backup's events, in their order. What it leaves half done is never served.
   * `finish` writes what must be in the database before a server uses those events.
   */
  load(batches: Batches, finish?: FinishLoad): Promise<void>;
}
