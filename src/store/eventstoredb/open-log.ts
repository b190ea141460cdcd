import type { Database } from '../../database/database.js';
import { StoreUnavailableError } from '../errors.js';
import type { OpenLog } from '../open-log.js';
import { bindStore, boundStore, OWN_LOG } from '../store-identity.js';
import { parseAddress } from './address.js';
import { EventStoreDbStore } from './eventstoredb-store.js';
import { loadLog } from './load-log.js';

/** Connects to the EventStoreDB store that `database` belongs to. An unused database comes to belong to this one. */
export async function openLog(database: Database, url: string): Promise<OpenLog> {
  const store = new EventStoreDbStore(parseAddress(url));
  const { label } = store.address;
  try {
    // A user who may not read the whole log is found out now, before anything is recorded.
    await store.head();
    const bound = (await boundStore(database)) ?? (await bindStore(database, await store.create()));
    if (bound === OWN_LOG) {
      throw new Error(
        `${database.description} keeps its own events: unset SHIPLOCK_EVENTSTORE_URL, ` +
          `or move them with "shiplock backup" and "shiplock restore" into an empty database and ${label}.`,
      );
    }
    if (bound !== (await store.identify())) {
      throw new Error(
        `${database.description} belongs to another event store than ${label}, or that store was emptied: ` +
          'correct SHIPLOCK_EVENTSTORE_URL, or use an empty database.',
      );
    }
  } catch (error) {
    await store.close();
    // A failure with a cause came from the network, and gRPC's words seldom say what to change.
    if (error instanceof StoreUnavailableError && error.cause) {
      error.message +=
        ' Check that it runs, and the address and the tls and tlsCAFile options in SHIPLOCK_EVENTSTORE_URL.';
    }
    throw error;
  }
  return {
    store,
    description: `${label} with views in ${database.description}`,
    load: (batches, finish) => loadLog(store, batches, async () => finish?.(database)),
  };
}
