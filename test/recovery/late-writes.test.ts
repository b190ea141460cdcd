import { Projector } from '../../projections/projector.js';
import { ensureViews, readCheckpoint } from '../../projections/schema.js';
import { VIEWS } from '../../projections/view.js';
import { Outbox } from '../../src/server/delivery/webhooks/outbox.js';
import { StoreUnavailableError } from '../../src/store/errors.js';
import { noteLoss } from '../../src/store/loss/history-record.js';
import { openStorage } from '../../src/store/open-storage.js';
import { describeWithPostgres } from '../support/database.js';
import { useSite } from './site.js';

const site = useSite();

describeWithPostgres('what a replica read before a loss', () => {
  async function openSite() {
    const settings = await site.newStorage();
    const { api, stop } = await site.start(settings);
    await api.claim('shop');
    await stop();
    const storage = await openStorage(settings);
    site.cleanUp(() => storage.close());
    return storage;
  }

  test('does not reach the views after it', async () => {
    const { database, store } = await openSite();
    const events = await store.read('project-shop', 0, 10);
    await database.query(`delete from shiplock.events; drop schema ${VIEWS} cascade`);

    const projector = new Projector(database, VIEWS, await ensureViews(database), store);
    await expect(projector.apply({ events, position: events.at(-1).position })).rejects.toThrow(
      StoreUnavailableError,
    );
    expect((await readCheckpoint(database, VIEWS)).seq).toBe(0);
  });

  test('does not move a webhook past the events that follow it', async () => {
    const { database } = await openSite();
    const outbox = new Outbox(database, 'receiver');
    await outbox.open(site.clock);
    await outbox.moveTo(1, await outbox.cursor());
    const beforeLoss = await outbox.cursor();
    await noteLoss(database, { cause: 'operator', detail: 'a copy' });

    await outbox.moveTo(50, beforeLoss);
    expect((await outbox.cursor()).sentThrough).toBe(1);
  });
});
