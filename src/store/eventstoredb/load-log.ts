import { setImmediate } from 'node:timers/promises';
import { notEmptyError, type Batches, type RestoredEvent } from '../backup/batches.js';
import { holdsEvents } from '../whole-log.js';
import { appendAfter } from './calls.js';
import { Connection, type Attempt } from './connection.js';
import type { EventStoreDbStore } from './eventstoredb-store.js';
import { RESTORE_AGAIN, writeMarker, type Marker } from './markers.js';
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
  const mark = async (marker: Marker): Promise<boolean> =>
    (await connection.call((attempt) => writeMarker(attempt, namespace, marker))) === 'confirmed';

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
  const replies: Promise<unknown>[] = [];
  attempt.client.pipelinesAppends = true;
  for (const run of runs) {
    const [{ stream, revision }] = run;
    replies.push(
      appendAfter(attempt, namespace.qualify(stream), revision - 1, run).catch((error: unknown) => error),
    );
    // Appends that are handed to the client in one turn of the event loop can overtake each other inside it.
    await setImmediate();
  }
  attempt.client.pipelinesAppends = false;

  // Every reply is awaited: one that arrives after the client is closed makes it throw where nothing can catch it.
  const failure = (await Promise.all(replies)).find((reply) => reply !== 'confirmed');
  if (failure) throw failure instanceof Error ? failure : new Error('something else wrote to the store');
}
