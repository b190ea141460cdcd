import { rebuildViews } from '../../projections/rebuild.js';
import { verifyStorage } from '../../src/server/maintenance/verify.js';
import { LogShortenedError } from '../../src/store/errors.js';
import { openStorage } from '../../src/store/open-storage.js';
import { bodyOf } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { describeWithPostgres, runSql } from '../support/database.js';
import { openFeed } from './open-feed.js';
import { newSite, startReceiver, webhooksTo } from './test-receiver.js';

const cleanUp = useCleanUp();

describeWithPostgres('a log that is shorter than what was read of it', () => {
  test('takes a feed and a webhook back to the same event, the latest recovery', async () => {
    const site = await newSite(cleanUp);
    const receiver = await startReceiver(cleanUp);
    const first = await site.start(webhooksTo(receiver));
    await first.stop();
    const { api } = await site.start();
    await api.deploy('shop');
    bodyOf(await api.send('POST', '/v1/recovery', { reason: 'a disk was put back' }));
    await runSql(site.storage.databaseUrl!, 'update shiplock.webhook_cursors set sent_through = 1000');

    const feed = await openFeed(api, { after: 1000 });
    cleanUp(feed.close);
    await site.start(webhooksTo(receiver));

    const [item] = await feed.read(1);
    expect(item.type).toBe('RecoveryStarted');
    expect((await receiver.read(1))[0]!.payload.data).toEqual(item);
  });

  test('ends an open feed', async () => {
    const site = await newSite(cleanUp);
    const { api } = await site.start();
    await api.deploy('shop');
    const feed = await openFeed(api);
    await runSql(site.storage.databaseUrl!, 'update shiplock_views.checkpoint set seq = 0');
    cleanUp((await openFeed(api, { after: 0 })).close);

    await feed.ended;
    expect(feed.items).toEqual([]);
  });

  async function stoppedSite() {
    const site = await newSite(cleanUp);
    const replica = await site.start();
    await replica.api.deploy('shop');
    const storage = await openStorage(site.storage);
    cleanUp(storage.close);
    const earlierHead = await storage.store.head();
    await replica.api.deploy('shop');
    await replica.api.environment('shop');
    await replica.stop();
    return { storage, shorten: () => void (storage.store.head = async () => earlierHead) };
  }

  test('stops a rebuild before its views are put in use', async () => {
    const { storage, shorten } = await stoppedSite();
    await expect(rebuildViews(storage, shorten)).rejects.toThrow(LogShortenedError);
    const scratch = await storage.database.query(
      `select from pg_namespace where nspname = 'shiplock_rebuild'`,
    );
    expect(scratch).toHaveLength(1);
  });

  test('stops a verification, and the next one reports the views', async () => {
    const { storage, shorten } = await stoppedSite();
    await expect(verifyStorage(storage, { onProgress: shorten })).rejects.toThrow(LogShortenedError);
    expect((await verifyStorage(storage)).violations).toMatchObject([
      { message: 'The views hold events that the log has lost.' },
    ]);
  });
});
