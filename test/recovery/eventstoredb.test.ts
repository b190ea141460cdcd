import { openFeed } from '../delivery/open-feed.js';
import { startReceiver, webhooksTo } from '../delivery/test-receiver.js';
import { describeWithPostgres, runSql } from '../support/database.js';
import { Log } from '../support/eventstoredb/log.js';
import { StandIn } from '../support/eventstoredb/stand-in.js';
import { until } from '../support/until.js';
import { firstDecision, PAUSE_SECONDS, recoveries, useSite } from './site.js';

const site = useSite();

describeWithPostgres('an EventStoreDB server', () => {
  async function startSite() {
    const server = await new StandIn().start();
    site.cleanUp(() => server.stop());
    const storage = await site.newStorage({ eventStoreServer: server.url });
    const receiver = await startReceiver(site.cleanUp);
    const start = () => site.start(storage, webhooksTo(receiver));
    return { server, storage, receiver, start };
  }

  /** What a copy of the server's files would hold. */
  function copyOf({ log }: StandIn) {
    const copy = new Log();
    for (const { stream, id, type, data } of log.events) copy.append(stream, 'any', [{ id, type, data }]);
    return copy;
  }

  async function restartWith(server: StandIn, log: Log) {
    server.stop();
    server.log = log;
    await server.start();
  }

  test.each(['keeps running', 'is restarted too'])(
    'that is put back to a copy is recovered from, when the replica %s',
    async (fate) => {
      const { server, storage, receiver, start } = await startSite();
      let replica = await start();
      await replica.api.deploy('shop', { version: 'v1', slug: 'shop' });
      const copy = copyOf(server);
      const forgotten = await replica.api.claim('shop', { version: 'v2' });
      // Enough for a snapshot, and for the webhooks to be far ahead.
      await Promise.all(Array.from({ length: 510 }, () => replica.api.heartbeat(forgotten)));
      await replica.api.complete(forgotten);
      await receiver.read(2);
      await until(
        async () => (await runSql(storage.databaseUrl!, 'select from shiplock.snapshots')).length > 0,
      );

      if (fate === 'is restarted too') await replica.stop();
      await restartWith(server, copy);
      if (fate === 'is restarted too') replica = await start();
      const { api } = replica;

      expect((await firstDecision(api, 'shop')).body.freeze).toMatchObject({ recovery: 'log_shortened' });
      expect(await recoveries(api)).toEqual(['log_shortened']);
      expect(await api.environment('shop')).toMatchObject({
        live: { version: 'v1' },
        liveUncertainBecause: 'recovery',
      });
      site.clock.advance(PAUSE_SECONDS);
      expect((await api.deploy('shop', { version: 'v3' })).deployment.fence).toBeGreaterThan(
        forgotten.deployment.fence,
      );
      const announced = (await receiver.read(4)).map(
        ({ payload }) => payload.deployment?.version ?? payload.type,
      );
      expect(announced).toEqual(['v1', 'v2', 'RecoveryStarted', 'v3']);
      const feed = await openFeed(api, { after: 500 });
      site.cleanUp(feed.close);
      expect((await feed.read(1))[0].type).toBe('RecoveryStarted');
    },
  );

  test('that lost only the events of others still feeds the views', async () => {
    const { server, storage, start } = await startSite();
    const before = await start();
    await before.api.deploy('shop');
    const copy = copyOf(server);
    const data = Buffer.from('{}');
    for (let n = 0; n < 200; n++)
      server.log.append('others', 'any', [{ id: crypto.randomUUID(), type: 'Other', data }]);
    const end = BigInt(server.log.events.at(-1)!.position) << 64n;
    await until(
      async () =>
        (await runSql(storage.databaseUrl!, `select from shiplock.history where log_end >= ${end}`))[0],
    );
    await before.stop();
    await restartWith(server, copy);

    const { api } = await start();
    await firstDecision(api, 'blog');
    expect(await api.audit('blog')).not.toEqual([]);
  });

  test('that only restarts, or whose database is new, causes no recovery', async () => {
    const { server, storage, start } = await startSite();
    const { api } = await start();
    await api.deploy('shop');
    await restartWith(server, server.log);
    expect((await firstDecision(api, 'blog')).status).toBe(201);

    const { databaseUrl } = await site.newStorage();
    const other = await site.start({ ...storage, databaseUrl });
    expect((await other.api.publish('shop')).status).toBe(201);
    expect(await recoveries(other.api)).toEqual([]);
  });
});
