import { join } from 'node:path';
import { restoreBackup } from '../../src/store/backup/restore-backup.js';
import { writeBackup } from '../../src/store/backup/write-backup.js';
import { openStorage } from '../../src/store/open-storage.js';
import { firstDecision, PAUSE_SECONDS, useSite } from '../recovery/site.js';
import { describeWithPostgres } from '../support/database.js';
import { lockNamed, newDatabase, protect, QUEUE, untilFree, untilRunning } from './fixture.js';

const site = useSite();

describeWithPostgres('after a restore', () => {
  test('a lock stays busy for as long as a forgotten holder may be at work', async () => {
    const [original, restored] = [await site.newStorage(), await site.newStorage()];
    const before = await site.start(original);
    const database = newDatabase();
    const { lock, shop, migrate } = database;
    await protect(before.api, database);
    const lease = { leaseSeconds: 2 * PAUSE_SECONDS };
    await before.api.deploy(migrate, lease);
    await untilFree(before.api, lock);
    const file = join(original.dataDir, 'backup.jsonl');
    const from = await openStorage(original);
    await writeBackup(from, file).finally(() => from.close());
    await before.api.claim(migrate, lease);
    await restoreBackup(restored, file);

    const { api } = await site.start(restored);
    expect((await firstDecision(api, shop)).body.code).toBe('environment_frozen');
    site.clock.advance(PAUSE_SECONDS);
    expect((await api.publish(shop)).body).toMatchObject({
      lock,
      detail: expect.stringContaining('lost history'),
    });
    const waiter = await api.claim(shop, { ...QUEUE, ...lease });
    expect((await lockNamed(api, lock)).holders).toMatchObject([
      { project: migrate, status: 'recovery', until: site.clock.iso(PAUSE_SECONDS) },
    ]);
    site.clock.advance(PAUSE_SECONDS);
    await untilRunning(api, waiter);
  });
});
