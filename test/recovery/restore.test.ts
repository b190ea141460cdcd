import { jest } from '@jest/globals';
import { join } from 'node:path';
import { DeadlineWatch } from '../../src/server/publishing/deadline-watch.js';
import { restoreBackup } from '../../src/store/backup/restore-backup.js';
import { writeBackup } from '../../src/store/backup/write-backup.js';
import { openStorage, type StorageSettings } from '../../src/store/open-storage.js';
import { dispatchTo, startReceiver, webhooksTo } from '../delivery/test-receiver.js';
import { describeWithPostgres } from '../support/database.js';
import { findEventStoreServer } from '../support/eventstoredb/server.js';
import { until } from '../support/until.js';
import { PAUSE_SECONDS, recoveries, useSite } from './site.js';

const site = useSite();

async function backUp(settings: StorageSettings) {
  const file = join(settings.dataDir, 'backup.jsonl');
  const storage = await openStorage(settings);
  await writeBackup(storage, file).finally(() => storage.close());
  return file;
}

async function newStorageIn(mode: string) {
  if (mode !== 'EventStoreDB') return site.newStorage();
  const server = await findEventStoreServer();
  site.cleanUp(server.stop);
  return site.newStorage({ eventStoreServer: server.url });
}

describeWithPostgres('a restored backup', () => {
  /** A backup with a running deploy and two that wait for an orchestrator, of a site that then went on deploying. */
  async function backUpAndGoOn() {
    const storage = await site.newStorage();
    const { api } = await site.start(storage);
    await api.deploy('shop', { version: 'v1' });
    const claimed = await api.claim('shop', { version: 'v2', runBy: 'orchestrator' });
    const queued = await api.claim('shop', { version: 'v2', runBy: 'orchestrator', onConflict: 'queue' });
    const holder = await api.claim('blog', { leaseSeconds: 2 * PAUSE_SECONDS });
    const file = await backUp(storage);
    for (const work of [claimed, queued]) await api.complete((await api.start(work)).body);
    const last = await api.deploy('shop', { version: 'v12' });
    site.clock.advance(1);
    return { file, claimed, queued, holder, lastFence: last.deployment.fence };
  }

  test.each(['PostgreSQL', 'EventStoreDB'])(
    'deploys nothing by itself in %s, and repeats no fence',
    async (mode) => {
      const { file, claimed, queued, holder, lastFence } = await backUpAndGoOn();
      const storage = await newStorageIn(mode);
      await restoreBackup(storage, file);
      const [orchestrator, webhooks] = [await startReceiver(site.cleanUp), await startReceiver(site.cleanUp)];
      const { api } = await site.start(storage, { ...dispatchTo(orchestrator), ...webhooksTo(webhooks) });

      expect((await api.start(claimed)).status).toBeGreaterThanOrEqual(400);
      expect((await api.publish('shop')).body.freeze).toMatchObject({
        recovery: 'restored',
        until: site.clock.iso(PAUSE_SECONDS),
      });
      await until(async () => (await api.deployment(queued)).status === 'cancelled');
      expect(await api.deployment(claimed)).toMatchObject({ status: 'cancelled', startedAt: null });
      expect(await api.environment('shop')).toMatchObject({
        live: { version: 'v1' },
        liveUncertainBecause: 'recovery',
      });
      expect((await api.complete(holder)).status).toBe(200);
      expect((await webhooks.read(1))[0].payload.type).toBe('RecoveryStarted');
      expect(orchestrator.received).toEqual([]);

      site.clock.advance(PAUSE_SECONDS);
      expect((await api.claim('shop')).deployment.fence).toBeGreaterThan(lastFence);
      expect((await api.publish('blog')).status).toBe(423);
    },
    90_000,
  );

  test('tells no orchestrator of a claim that the recovery has yet to cancel', async () => {
    const { file, claimed } = await backUpAndGoOn();
    const storage = await site.newStorage();
    await restoreBackup(storage, file);
    const sweep = jest.spyOn(DeadlineWatch.prototype, 'onApplicationBootstrap').mockReturnValue();
    site.cleanUp(() => sweep.mockRestore());
    const orchestrator = await startReceiver(site.cleanUp);
    const { api } = await site.start(storage, dispatchTo(orchestrator));
    expect((await api.publish('docs')).status).toBe(423);
    site.clock.advance(PAUSE_SECONDS);

    const fresh = await api.claim('docs', { runBy: 'orchestrator' });
    await orchestrator.read(1);
    expect(await api.deployment(claimed)).toMatchObject({ status: 'claimed' });
    expect(orchestrator.received.map(({ payload }) => payload.deployment.id)).toEqual([fresh.deployment.id]);
  });

  test('gives higher fences the second time that it is restored', async () => {
    const { file } = await backUpAndGoOn();
    const fences = [];
    for (const storage of [await site.newStorage(), await site.newStorage()]) {
      await restoreBackup(storage, file);
      const { api } = await site.start(storage);
      expect((await api.publish('docs')).status).toBe(423);
      site.clock.advance(PAUSE_SECONDS);
      fences.push((await api.deploy('docs')).deployment.fence, (await api.deploy('docs')).deployment.fence);
    }
    expect(fences).toEqual([...new Set(fences)].sort((left, right) => left - right));
  });

  test("repeats no fence when the database's clock is behind the restoring machine's", async () => {
    const { file } = await backUpAndGoOn();
    const storage = await site.newStorage();
    const machineTime = site.clock.now() + 3_600_000;
    const machineClock = jest.spyOn(Date, 'now').mockReturnValue(machineTime);
    await restoreBackup(storage, file).finally(() => machineClock.mockRestore());
    const { api } = await site.start(storage);
    expect((await api.publish('docs')).status).toBe(423);
    site.clock.advance(PAUSE_SECONDS);
    expect((await api.deploy('docs')).deployment.fence).toBeGreaterThan(machineTime);
  });

  test('still gets its recovery when it is moved before any server has run on it', async () => {
    const { file, claimed } = await backUpAndGoOn();
    const [first, second] = [await site.newStorage(), await site.newStorage()];
    await restoreBackup(first, file);
    expect(await restoreBackup(second, await backUp(first), { move: true })).toMatchObject({
      recoveryDue: true,
    });
    const { api } = await site.start(second);
    expect((await api.start(claimed)).status).toBeGreaterThanOrEqual(400);
    expect(await recoveries(api)).toEqual(['restored']);
  });

  test.each(['PostgreSQL', 'EventStoreDB'])('goes on as it was after a move to %s', async (mode) => {
    const { file, claimed } = await backUpAndGoOn();
    const storage = await newStorageIn(mode);
    await restoreBackup(storage, file, { move: true });
    const { api } = await site.start(storage);

    expect((await api.start(claimed)).status).toBe(200);
    expect((await api.claim('docs')).deployment.fence).toBe(1);
    expect(await recoveries(api)).toEqual([]);
  });

  test.each(['PostgreSQL', 'EventStoreDB'])(
    'pauses nothing when %s refuses it for holding events',
    async (mode) => {
      const storage = await newStorageIn(mode);
      const { api, stop } = await site.start(storage);
      await api.deploy('shop');
      await stop();
      await expect(restoreBackup(storage, await backUp(storage))).rejects.toThrow('already holds events');
      expect((await (await site.start(storage)).api.publish('shop')).status).toBe(201);
    },
  );
});
