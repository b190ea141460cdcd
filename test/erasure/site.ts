import { Database } from '../../src/database/database.js';
import type { Clock } from '../../src/runtime/clock.js';
import { EventStore } from '../../src/store/event-store.js';
import type { Api } from '../support/api.js';
import { createTestStorage, type TestStorage } from '../support/database.js';
import { StandIn } from '../support/eventstoredb/stand-in.js';
import { wholeLog } from '../support/log.js';
import { ManualClock } from '../support/manual-clock.js';
import { type Replica, startReplica } from '../support/replica.js';

export const erase = (api: Api, project: string) =>
  api.send('DELETE', `/v1/projects/${project}`, { reason: 'the customer left' });

export const storageOf = ({ app }: Replica) => ({ database: app.get(Database), store: app.get(EventStore) });

/** The tables that hold `text` in any row, and `log` if an event does. */
export async function placesWith(replica: Replica, text: string): Promise<string[]> {
  const { database, store } = storageOf(replica);
  const tables = await database.query<{ name: string }>(
    `select schemaname || '.' || tablename as name from pg_tables where schemaname in ('shiplock', 'shiplock_views')`,
  );
  const places = (await wholeLog(store)).some(({ body }) => JSON.stringify(body).includes(text))
    ? ['log']
    : [];
  for (const { name } of tables) {
    const rows = await database.query(`select from ${name} found where strpos(found::text, $1) > 0 limit 1`, [
      text,
    ]);
    if (rows.length > 0) places.push(name);
  }
  return places;
}

export type Mode = 'embedded' | 'PostgreSQL' | 'EventStoreDB';

/** Stores and replicas on one clock, which last for the enclosing `describe`. */
export function useSite() {
  const clock = new ManualClock();
  const standIn = new StandIn();
  const stores: TestStorage[] = [];
  const running = new Set<Replica>();
  const stop = async (replica: Replica) => void (running.delete(replica) && (await replica.stop()));
  beforeAll(() => standIn.start());
  afterAll(async () => {
    await Promise.all([...running].map(stop));
    for (const { drop } of stores) await drop();
    standIn.stop();
  });
  return {
    clock,
    standIn,
    stop,
    async newStore(mode: Mode) {
      const eventStoreServer =
        mode === 'EventStoreDB' ? (process.env.SHIPLOCK_TEST_EVENTSTORE_URL ?? standIn.url) : '';
      stores.push(await createTestStorage({ embedded: mode === 'embedded', eventStoreServer }));
      return stores.at(-1)!.settings;
    },
    async start(settings: TestStorage['settings']) {
      const replica = await startReplica(settings, { clock: clock as Clock }, { SHIPLOCK_PUBLISH_RATE: '0' });
      running.add(replica);
      return replica;
    },
  };
}
