import { notEmptyError, type Batches, type RestoredEvent } from '../backup/batches.js';
import { holdsEvents } from '../whole-log.js';
import { appendAfter } from './calls.js';
import { Connection, type Attempt } from './connection.js';
import type { EventStoreDbStore } from './eventstoredb-store.js';
import { RESTORE_AGAIN, writeMarker, type Marker } from './markers.js';
import { Namespace } from './namespace.js';

const BATCH_TIMEOUT_MS = 60_000;

/** Fills an empty namespace. Until the closing marker is written, no server will use it. */
export async function loadLog(store: EventStoreDbStore, batches: Batches): Promise<void> {
  const { address } = store;
  const namespace = new Namespace(address.namespace);
  // The store's own connection would refuse to carry on under the opening marker.
  const connection = new Connection(address);
  const mark = async (marker: Marker): Promise<boolean> =>
    (await connection.call((attempt) => writeMarker(attempt, namespace, marker))) === 'confirmed';

  try {
    if ((await holdsEvents(store)) || !(await mark('RestoreStarted'))) throw notEmptyError(address.label);
    try {
      for await (const batch of batches) {
        // A batch is never sent twice: a part that is written late would be out of order.
        await connection.callOnce((attempt) => writeBatch(attempt, namespace, batch), BATCH_TIMEOUT_MS);
      }
      if (!(await mark('RestoreFinished'))) throw new Error('Something else wrote to the store.');
    } catch (cause) {
      const outcome = `The restore did not finish, and no server will use what it wrote. ${RESTORE_AGAIN}`;
      throw new Error(`${(cause as Error).message} ${outcome}`, { cause });
    }
  } finally {
    connection.close();
  }
}

/** One append for each run of a stream's events. The server writes pipelined appends in the order they are sent. */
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
  // The client picks its way of appending at the call.
  attempt.client.pipelinesAppends = true;
  const appends = runs.map((run) =>
    appendAfter(attempt, namespace.qualify(run[0].stream), run[0].revision - 1, run),
  );
  attempt.client.pipelinesAppends = false;

  // Every reply is awaited: one that arrives after the client is closed makes it throw where nothing can catch it.
  await Promise.allSettled(appends);
  if ((await Promise.all(appends)).includes('conflict'))
    throw new Error('something else wrote to the store.');
}
