import { Database } from '../../src/database/database.js';
import { Clock, type SharedClock } from '../../src/runtime/clock.js';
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

test('a replica that cannot read the shared clock grants no lease by its own', async () => {
  await sql(`
    create function no_sync() returns trigger language plpgsql as 'begin raise query_canceled; end';
    create trigger no_sync before insert on shiplock.uptime for each row execute function no_sync()`);
  await until(() => replica.app.get<SharedClock>(Clock).isStale());
  expect((await replica.api.publish('blog')).status).toBe(503);
  await sql('drop trigger no_sync on shiplock.uptime');
  expect((await replica.api.publish('blog')).status).toBe(201);
});

test('a recovery goes by the steady time that another replica has just taken from a restored log', async () => {
  const DAY_MS = 86_400_000;
  const yesterday = new Date(Date.now() - DAY_MS).toISOString();
  await replica.api.claim('docs');
  await sql(`
    update shiplock.events set body = jsonb_set(body::jsonb, '{at}', '"${yesterday}"')::text;
    update shiplock.uptime set shift_ms = shift_ms + ${DAY_MS}`);
  expect((await replica.api.send('POST', '/v1/recovery', { reason: 'a backup of yesterday' })).status).toBe(
    200,
  );
  const [{ body }] = await sql(`select body::json from shiplock.events where type = 'RecoveryStarted'`);
  expect(body.clockShiftMs).toBeGreaterThan(DAY_MS / 2);
});
