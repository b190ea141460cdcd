import type { NewEvent } from '../event-store.js';
import type { BackupEvent } from './format.js';

/** An event to be written at the revision it had. */
export interface RestoredEvent extends NewEvent {
  readonly stream: string;
  readonly revision: number;
}

/** Each small enough for one append, unless it is a single event. */
export type Batches = AsyncIterable<readonly RestoredEvent[]>;

const BATCH_EVENTS = 500;
const BATCH_BYTES = 500_000;

export async function* inBatches(events: AsyncIterable<BackupEvent>): Batches {
  let batch: RestoredEvent[] = [];
  let bytes = 0;
  for await (const { stream, revision, id, type, body } of events) {
    const json = JSON.stringify(body);
    const size = Buffer.byteLength(json);
    if (batch.length === BATCH_EVENTS || (batch.length > 0 && bytes + size > BATCH_BYTES)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push({ stream, revision, id, type, json });
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

export function notEmptyError(store: string): Error {
  return new Error(`${store} already holds events. Restore only into an empty store; nothing was changed.`);
}
