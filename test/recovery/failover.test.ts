import { describeWithPostgresPrograms, runSql } from '../support/database.js';
import { ReplicatedPostgres } from '../support/replicated-postgres.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';
import { firstDecision, PAUSE_SECONDS, recoveries, useSite } from './site.js';

const site = useSite();

describeWithPostgresPrograms('a failover', () => {
  /** Two replicas, each of which can be cut off from the database. */
  async function startCluster(mode: 'synchronous' | 'asynchronous') {
    const postgres = await ReplicatedPostgres.start();
    site.cleanUp(() => postgres.destroy());
    await postgres.addStandby(mode);
    const start = async () => {
      const network = await TcpProxy.start(postgres.url);
      site.cleanUp(() => network.close());
      return { ...(await site.start({ databaseUrl: network.url, dataDir: '' })), network };
    };
    const [first, second] = [await start(), await start()];
    await first.api.deploy('shop');
    await second.api.deploy('shop');
    // Having read the log's end, neither has a write of its own left to wait for.
    await Promise.all([first, second].map(({ api }) => api.environment('shop')));
    await postgres.untilStandbyIsLevel();
    return { postgres, first, second, start };
  }

  test('that is synchronous loses no claim that was given, and so pauses nothing', async () => {
    const { postgres, first, second } = await startCluster('synchronous');
    postgres.link.cut();
    const published = first.api.publish('shop', { key: 'once', version: 'stranded' });
    await runSql(postgres.primary.url, `select pg_terminate_backend(${await postgres.untilAppendWaits()})`);
    await until(
      async () => (await runSql(postgres.url, `select from shiplock.events where body like '%stranded%'`))[0],
    );
    const answers = await Promise.all([
      published,
      second.api.publish('shop', { key: 'once', version: 'stranded' }),
      second.api.get('/v1/deployments'),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([503, 503, 503]);
    await until(async () => site.warnings('waits for its synchronous standby')[0]);

    await postgres.failOver();
    expect(await firstDecision(second.api, 'shop')).toMatchObject({
      status: 201,
      body: { deployment: { fence: 3 } },
    });
    expect(await recoveries(first.api)).toEqual([]);
  }, 90_000);

  test('that is asynchronous is recovered from once, even if a replica that missed nothing meets it first', async () => {
    const { postgres, first, second } = await startCluster('asynchronous');
    postgres.link.cut();
    second.network.cut();
    const forgotten = await first.api.claim('shop');
    first.network.cut();
    await postgres.failOver();

    second.network.restore();
    expect((await firstDecision(second.api, 'shop')).body.freeze).toMatchObject({
      recovery: 'database_changed',
    });
    first.network.restore();
    expect((await firstDecision(first.api, 'shop')).status).toBe(423);
    expect((await first.api.heartbeat(forgotten)).status).toBe(404);
    expect(await recoveries(first.api)).toEqual(['database_changed']);

    site.clock.advance(PAUSE_SECONDS);
    expect((await first.api.claim('shop')).deployment.fence).toBeGreaterThan(forgotten.deployment.fence);
  }, 90_000);

  test.each(['gave the claim', 'only read of it'])(
    'waits out a lost longer lease and passes a lost fence, when a late replica %s',
    async (knowledge) => {
      const { postgres, first, second, start } = await startCluster('asynchronous');
      const ignorant = await start();
      await postgres.untilStandbyIsLevel();
      postgres.link.cut();
      ignorant.network.cut();
      await first.api.send('POST', '/v1/recovery', { reason: 'fences go on from this time' });
      site.clock.advance(PAUSE_SECONDS);
      const forgotten = await first.api.claim('blog', { leaseSeconds: 3 * PAUSE_SECONDS });
      await second.api.environment('blog');
      for (const { network } of [first, second]) network.cut();
      await postgres.failOver();
      // The new primary's clock is slower.
      site.clock.step(-3600);

      ignorant.network.restore();
      expect((await firstDecision(ignorant.api, 'blog')).status).toBe(423);
      const { api, network } = knowledge === 'gave the claim' ? first : second;
      network.restore();
      expect((await firstDecision(api, 'blog')).body.freeze.until).toBe(site.clock.iso(3 * PAUSE_SECONDS));
      expect((await api.heartbeat(forgotten)).body.detail).toContain('the store lost it');

      // No other environment waits for it, and a further recovery does not forget it.
      site.clock.advance(PAUSE_SECONDS);
      expect((await api.claim('shop')).deployment.fence).toBeGreaterThan(forgotten.deployment.fence);
      const fresh = await start();
      network.cut();
      await fresh.api.send('POST', '/v1/recovery', { reason: 'once more' });
      site.clock.advance(PAUSE_SECONDS);
      expect((await fresh.api.publish('blog')).status).toBe(423);
      site.clock.advance(2 * PAUSE_SECONDS);
      expect((await fresh.api.claim('blog')).deployment.fence).toBeGreaterThan(forgotten.deployment.fence);
    },
    90_000,
  );

  test('is not vouched for by one replica while another, which knew more, is gone', async () => {
    const { postgres, first, second } = await startCluster('synchronous');
    const survivor = await postgres.primary.startStandby(postgres.primary.url);
    site.cleanUp(() => survivor.destroy());
    // The commit is synchronous, but the standby that has it is not the one that is promoted.
    postgres.link.cut();
    second.network.cut();
    await first.api.claim('shop');
    first.network.cut();
    await postgres.failOver();

    second.network.restore();
    expect((await firstDecision(second.api, 'shop')).status).toBe(423);
  }, 90_000);

  test('is noticed when every replica was restarted meanwhile', async () => {
    const { postgres, first, second, start } = await startCluster('asynchronous');
    await Promise.all([first.stop(), second.stop()]);
    await postgres.failOver();

    const replicas = await Promise.all([start(), start()]);
    for (const { api } of replicas) expect((await firstDecision(api, 'shop')).status).toBe(423);
    expect(await recoveries(replicas[0].api)).toEqual(['database_changed']);
  }, 90_000);
});
