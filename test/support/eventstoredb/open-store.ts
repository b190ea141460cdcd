import { parseAddress } from '../../../src/store/eventstoredb/address.js';
import { EventStoreDbStore } from '../../../src/store/eventstoredb/eventstoredb-store.js';

/** The adapter alone, with no database beside it. */
export async function openStore(url: string): Promise<EventStoreDbStore> {
  const store = new EventStoreDbStore(parseAddress(url));
  await store.create();
  return store;
}
