import { join } from 'node:path';
import { jest } from '@jest/globals';
import { Clock } from '../../src/runtime/clock.js';
import { restoreBackup } from '../../src/store/backup/restore-backup.js';
import { writeBackup } from '../../src/store/backup/write-backup.js';
import { openStorage, type StorageSettings } from '../../src/store/open-storage.js';
import { bodyOf, environmentPath, projectPath } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { makeClockSteppable } from '../support/database-clock.js';
import { createTestStorage, describeWithPostgres } from '../support/database.js';
import { type Replica, startReplica } from '../support/replica.js';
import { until } from '../support/until.js';

const DAY = 86_400;
const cleanUp = useCleanUp();

async function newStorage(options = {}) {
  const { settings, drop } = await createTestStorage(options);
  cleanUp(drop);
  return settings;
}

async function start(storage: StorageSettings) {
  const replica = await startReplica(storage);
  cleanUp(replica.stop);
  return replica;
}

const clockOf = (replica: Replica) => replica.app.get(Clock);
const learnsOf = (replica: Replica, seconds: number) =>
  until(() => Math.abs(clockOf(replica).shiftMs() / 1000 - seconds) < 30);

/** The holder is still in the way, and has most of its five minutes left. */
async function expectLeaseIntact(replica: Replica) {
  const { status, body } = await replica.api.publish('shop');
  expect([status, body.code]).toEqual([409, 'publish_in_progress']);
  const { current } = await replica.api.environment('shop');
  const secondsLeft = (Date.parse(current.expiresAt) - clockOf(replica).now()) / 1000;
  expect(secondsLeft).toBeGreaterThan(200);
  expect(secondsLeft).toBeLessThan(303);
}

describeWithPostgres("when the database's clock is stepped", () => {
  test('two replicas follow it, and a lease keeps its length', async () => {
    const storage = await newStorage();
    const step = await makeClockSteppable(storage.databaseUrl!);
    const replicas = [await start(storage), await start(storage)];
    await replicas[0]!.api.claim('shop');
    let total = 0;
    for (const seconds of [600, -DAY]) {
      await step(seconds);
      total += seconds;
      for (const replica of replicas) await learnsOf(replica, total);
      for (const replica of replicas) await expectLeaseIntact(replica);
    }
  });

  test('while no replica runs, a lease keeps its length, also through a move to another database', async () => {
    const [storage, target] = [await newStorage(), await newStorage()];
    const step = await makeClockSteppable(storage.databaseUrl!);
    await (await start(storage)).stop();
    await step(DAY);
    const first = await start(storage);
    await first.api.claim('shop');
    await first.stop();
    await step(600);
    const second = await start(storage);
    await expectLeaseIntact(second);
    await second.stop();

    const file = join(storage.dataDir, 'backup');
    const opened = await openStorage(storage);
    await writeBackup(opened, file).finally(() => opened.close());
    await (await start(target)).stop();
    await restoreBackup(target, file, { move: true });
    await expectLeaseIntact(await start(target));
  });

  test('and stepped back, the events in between are found though none follows them', async () => {
    const storage = await newStorage();
    const step = await makeClockSteppable(storage.databaseUrl!);
    const replica = await start(storage);
    const { api } = replica;
    await api.deploy('shop', { version: 'v1' });
    await step(DAY);
    await learnsOf(replica, DAY);
    await api.deploy('shop', { version: 'v2' });
    await step(-DAY);
    await learnsOf(replica, 0);

    const now = new Date(clockOf(replica).now()).toISOString();
    expect(bodyOf(await api.get(`${environmentPath('shop')}?at=${now}`)).live.version).toBe('v2');
    expect(await api.audit('shop', { until: now })).toHaveLength(6);
    expect((await api.get(`${projectPath('shop')}/export?until=${now}`)).body).toContain('"events":6}');
  });
});

test("the embedded database follows a step of the machine's clock in the same way", async () => {
  const replica = await start(await newStorage({ embedded: true }));
  await replica.api.claim('shop');
  const realNow = Date.now;
  const stepped = jest.spyOn(Date, 'now').mockImplementation(() => realNow() + 600_000);
  cleanUp(() => stepped.mockRestore());
  await learnsOf(replica, 600);
  await expectLeaseIntact(replica);
}, 90_000);
