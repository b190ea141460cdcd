import { openStorage } from '../../src/store/open-storage.js';
import { createTestStorage, describeWithPostgres } from '../support/database.js';
import { eventStoreContract } from './contract.js';

async function open(embedded: boolean) {
  const { settings, drop } = await createTestStorage({ embedded, eventStoreServer: '' });
  const storage = await openStorage(settings);
  return { store: storage.store, close: () => storage.close().then(drop) };
}

describeWithPostgres('the event store on PostgreSQL', () => eventStoreContract(() => open(false)));

describe('the event store on the embedded database', () => eventStoreContract(() => open(true)));
