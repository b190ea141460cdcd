import type { Batches } from './backup/batches.js';
import type { EventStore } from './event-store.js';
import type { Loss } from './loss/history-record.js';

export interface OpenLog {
  readonly store: EventStore;
  /** Where the data lives, for logs. It never holds a password. */
  readonly description: string;
  /**
   * Fills an empty store with a backup's events, in their order. What it leaves half done is never served.
   * With `loss`, the first server to use the store starts a recovery.
   */
  load(batches: Batches, loss?: Loss): Promise<void>;
}
