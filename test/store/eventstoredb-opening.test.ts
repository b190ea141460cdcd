import { openStorage, type StorageSettings } from '../../src/store/open-storage.js';
import { createTestStorage, describeWithPostgres, type TestStorage } from '../support/database.js';
import { Log } from '../support/eventstoredb/log.js';
import { StandIn } from '../support/eventstoredb/stand-in.js';
import { appendOf, idsOf, newEvent } from './appends.js';

describeWithPostgres('opening a database and an event store', () => {
  let node: StandIn;
  let database: TestStorage;

  beforeEach(async () => {
    node = await new StandIn().start();
    database = await createTestStorage({ eventStoreServer: '' });
  });
  afterEach(async () => {
    node.stop();
    await database.drop();
  });

  async function start(eventStoreUrl?: string, settings: StorageSettings = database.settings) {
    await (await openStorage({ ...settings, eventStoreUrl })).close();
  }

  test('replicas that start together agree on the store', async () => {
    await Promise.all([start(node.url), start(node.url), start(node.url)]);
    await start(node.url);
    expect(node.log.events).toHaveLength(1);
  });

  test('a database with its own log refuses EventStoreDB, and leaves it untouched', async () => {
    await start();
    await expect(start(node.url)).rejects.toThrow('keeps its own events: unset SHIPLOCK_EVENTSTORE_URL');
    expect(node.log.events).toEqual([]);
  });

  test('a database that belongs to EventStoreDB refuses its own log, another store and an emptied one', async () => {
    await start(node.url);
    await expect(start()).rejects.toThrow('set SHIPLOCK_EVENTSTORE_URL');

    const other = await createTestStorage();
    await start(`${node.url}&namespace=other`, other.settings).finally(other.drop);
    await expect(start(`${node.url}&namespace=other`)).rejects.toThrow('belongs to another event store');

    node.log = new Log();
    await expect(start(node.url)).rejects.toThrow('or that store was emptied');
  });

  test('an empty database takes up an existing store', async () => {
    const append = appendOf('control', [newEvent()]);
    const original = await openStorage({ ...database.settings, eventStoreUrl: node.url });
    await original.store.append(append).finally(original.close);

    const empty = await createTestStorage();
    const storage = await openStorage({ ...empty.settings, eventStoreUrl: node.url });
    const events = await storage.store.read('control', 0, 10).finally(() => storage.close().then(empty.drop));
    expect(idsOf(events)).toEqual(idsOf(append.events));
  });

  test.each([
    ['is not available', () => node.stop()],
    ['denied access', () => (node.deniesAccess = true)],
  ])('a store that %s is named, without the password, and is not recorded', async (reason, fail) => {
    fail();
    const { message } = await start(node.url.replace('//', '//ops:secret@')).catch((error) => error);
    expect(message).toContain(`EventStoreDB at 127.0.0.1:${node.port} (namespace "default") ${reason}`);
    expect(message).not.toMatch(/secret|\n/);
    await start();
  });
});
