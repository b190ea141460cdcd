import { Database } from '../../src/database/database.js';
import { Clock, OUTAGE_MS, type SharedClock } from '../../src/runtime/clock.js';
import { createLog } from '../../src/server/observability/log.js';
import { Uptime } from '../../src/server/uptime.js';
import { EventStore } from '../../src/store/event-store.js';
import { createTestStorage } from '../support/database.js';
import { type Replica, startReplica } from '../support/replica.js';
import { until } from '../support/until.js';

let replica: Replica, drop;
const sql = (statement: string) => replica.app.get(Database).query<any>(statement);

beforeAll(async () => {
  const storage = await createTestStorage({ eventStoreServer: '' });
  drop = storage.drop;
  replica = await startReplica(storage.settings);
}, 90_000);

afterAll(async () => {
  await replica.stop();
  await drop();
});

test("an outage is noticed even if the database's clock stood still for it", async () => {
  const uptime = new Uptime(replica.app.get(Database), replica.app.get(EventStore), createLog('silent'));
  const [{ at }] = await sql('select now() as at');
  // As this replica has counted it, ten seconds more have passed than the record shows.
  await uptime.clock.synchronise(async () => ({ now: at.getTime() + 10_000, resumedAt: 0 }));
  await uptime.start();
  await uptime.stop();
  expect(uptime.clock.resumedAt()).toBeGreaterThanOrEqual(at.getTime());
});

test('a store that answers but takes no events is an outage', async () => {
  const claim = await replica.api.claim('shop');
  await sql(`
    create function no_room() returns trigger language plpgsql as 'begin raise disk_full; end';
    create trigger no_room before insert on shiplock.events for each row execute function no_room()`);
  const clock = replica.app.get(Clock);
  const fullAt = clock.now();
  expect((await replica.api.heartbeat(claim)).status).toBe(503);
  await sql('drop trigger no_room on shiplock.events');
  await until(() => clock.resumedAt() > fullAt);
});

test("a database's clock that goes back is an outage which ends only when every replica can know", async () => {
  const [{ at }] = await sql(
    `update shiplock.uptime set alive_at = now() + interval '1 hour' returning now() as at`,
  );
  await until(
    async () => (await sql('select resumed_at from shiplock.uptime'))[0].resumed_at - at >= OUTAGE_MS,
  );
});

test('a replica that cannot read the shared clock grants no lease by its own', async () => {
  await sql(`
    create function no_pulse() returns trigger language plpgsql as 'begin raise query_canceled; end';
    create trigger no_pulse before insert on shiplock.uptime for each row execute function no_pulse()`);
  await until(() => replica.app.get<SharedClock>(Clock).isStale());
  expect((await replica.api.publish('blog')).status).toBe(503);
  await sql('drop trigger no_pulse on shiplock.uptime');
  expect((await replica.api.publish('blog')).status).toBe(201);
});
