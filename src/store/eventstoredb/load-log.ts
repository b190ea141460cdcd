import { type Batches, notEmptyError, type RestoredEvent } from '../backup/batches.js';
import { holdsEvents } from '../whole-log.js';
import { type Attempt, Connection } from './connection.js';
import type { EventStoreDbStore } from './eventstoredb-store.js';
import { type Marker, RESTORE_AGAIN, writeMarker } from './markers.js';
import { Namespace } from './namespace.js';

const BATCH_TIMEOUT_MS = 60_000;

/** Fills an empty namespace. Until the closing marker is written, after `beforeFinishing`, no server will use it. */
export async function loadLog(
  store: EventStoreDbStore,
  batches: Batches,
  beforeFinishing: () => Promise<unknown>,
): Promise<void> {
  const { address } = store;
  const namespace = new Namespace(address.namespace);
  // The store's own connection would refuse to carry on under the opening marker.
  const connection = new Connection(address);
  const mark = (marker: Marker): Promise<boolean> =>
    connection.call((attempt) => writeMarker(attempt, namespace, marker));

  try {
    if ((await holdsEvents(store)) || !(await mark('RestoreStarted'))) throw notEmptyError(address.label);
    try {
      for await (const batch of batches) {
        // A batch is never sent twice: a part that is written late would be out of order.
        await connection.callOnce((attempt) => writeBatch(attempt, namespace, batch), BATCH_TIMEOUT_MS);
      }
      await beforeFinishing();
      if (!(await mark('RestoreFinished'))) throw new Error('Something else wrote to the store.');
    } catch (cause) {
      const outcome = `The restore did not finish, and no server will use what it wrote. ${RESTORE_AGAIN}`;
      throw new Error(`${outcome} Cause: ${(cause as Error).message}`, { cause });
    }
  } finally {
    connection.close();
  }
}

/** One append for each run of a stream's events. The server writes the appends of one call in their order. */
async function writeBatch(
  attempt: Attempt,
  namespace: Namespace,
  batch: readonly RestoredEvent[],
): Promise<void> {
  const runs: [RestoredEvent, ...RestoredEvent[]][] = [];
  for (const event of batch) {
    const run = runs.at(-1);
    if (run?.[0].stream === event.stream) run.push(event);
    else runs.push([event]);
  }
  const appends = attempt.client.nextAppendStream();
  const replies = await Promise.all(
    runs.map((events) => {
      const [{ stream, revision }] = events;
      return appends.append({ stream: namespace.qualify(stream), revision: revision - 1, events });
    }),
  );
  if (replies.includes('conflict')) throw new Error('something else wrote to the store');
}
