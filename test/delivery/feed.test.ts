import { rebuildViews } from '../../projections/rebuild.js';
import { LIMITS } from '../../src/contract/index.js';
import { Database } from '../../src/database/database.js';
import { Feeds } from '../../src/server/delivery/feed/feeds.js';
import { EventStore } from '../../src/store/event-store.js';
import { type Api, bodyOf, newProject } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { describeWithPostgres } from '../support/database.js';
import { startReplica, useReplicas } from '../support/replica.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';
import { openFeed } from './open-feed.js';

const DEPLOY = ['PublishRequested', 'DeploymentClaimed', 'DeploymentSucceeded'];
const idsAfter = (after: number, count: number) => Array.from({ length: count }, (_, n) => after + n + 1);

describeWithPostgres('the live feed', () => {
  const fixture = useReplicas({ count: 2, variables: { SHIPLOCK_PUBLISH_RATE: '0' } });
  const cleanUp = useCleanUp();
  const open = async (api: Api, query?: object, headers?: object) => {
    const feed = await openFeed(api, query, headers);
    cleanUp(feed.close);
    return feed;
  };
  const setLimits = (limits: object) => {
    const usual = { ...LIMITS };
    Object.assign(LIMITS, limits);
    cleanUp(() => Object.assign(LIMITS, usual));
  };
  const feeds = () => fixture.replicas[0]!.app.get(Feeds);
  /** Two events each, as all but the first are rejected. */
  const publishMany = async (project: string, count: number, body?: object) => {
    for (let sent = 0; sent < count; sent += 50)
      await Promise.all(Array.from({ length: 50 }, () => fixture.via(1).publish(project, body)));
  };

  test('starts from now, and sends what another replica writes as the audit list shows it', async () => {
    const project = newProject();
    await fixture.via(1).deploy(project);
    const feed = await open(fixture.api, { project });
    const claim = await fixture.via(1).claim(project, { actor: 'two\nlines' });
    await fixture.via(1).heartbeat(claim);

    const [requested, claimed, heartbeat] = await feed.read(3);
    expect([requested, claimed]).toEqual((await fixture.api.audit(project)).slice(3));
    expect(heartbeat.type).toBe('DeploymentHeartbeat');
    expect(feed.startsAfter).toBe(requested.id - 1);
    expect(feed.response.headers['content-type']).toMatch(/^text\/event-stream/);
  });

  test('resumes with no gap or repeat across replicas and a rebuild, while events are written', async () => {
    let feed = await open(fixture.api);
    const { startsAfter } = feed;
    const { app } = fixture.replicas[0]!;
    const writing = Promise.all([
      publishMany(newProject(), 300),
      rebuildViews({ database: app.get(Database), store: app.get(EventStore) }),
    ]);
    const ids: number[] = [];
    for (let turn = 1; ids.length < 600; turn++) {
      ids.push(...(await feed.read(60)).slice(0, 60).map((item) => item.id));
      feed.close();
      feed = await open(fixture.via(turn), { after: 0 }, { 'last-event-id': ids.at(-1) });
    }
    await writing;
    expect(ids).toEqual(idsAfter(startsAfter, 600));
  });

  test('reads a long past in pages and goes on live', async () => {
    const project = newProject();
    await fixture.api.deploy(project);
    await publishMany(newProject(), 550);
    const [all, one] = [
      await open(fixture.api, { after: 0 }),
      await open(fixture.api, { after: 0, project }),
    ];
    await fixture.api.deploy(project);

    const last = (await one.read(6))[5].id;
    expect(one.types()).toEqual([...DEPLOY, ...DEPLOY]);
    expect((await all.read(last)).map((item) => item.id)).toEqual(idsAfter(0, last));
  });

  test('filters by pattern, environment, type and deployment', async () => {
    const team = newProject();
    const claim = await fixture.api.claim(`${team}/a`);
    const { id } = claim.deployment;
    const ofTeam = await open(fixture.api, { project: `${team}/*`, type: 'DeploymentSucceeded' });
    const staging = await open(fixture.api, { project: `${team}/*`, environment: 'stag*' });
    const ofOne = await open(fixture.api, { deploymentId: id });
    await fixture.api.deploy(newProject(), { metadata: { a: 1, deploymentId: id, data: {} } });
    await fixture.api.complete(claim);
    await fixture.api.deploy(`${team}/b`, { environment: 'staging' });

    expect((await ofTeam.read(2)).map((item) => item.project)).toEqual([`${team}/a`, `${team}/b`]);
    expect((await staging.read(3)).map((item) => item.type)).toEqual(DEPLOY);
    expect(await ofOne.read(1)).toMatchObject([{ type: 'DeploymentSucceeded', deploymentId: id }]);
  });

  test('shows a token only what its scope covers', async () => {
    const project = newProject();
    const scoped = await open(
      await fixture.api.withToken('admin', { projects: [project, project], environments: ['production'] }),
    );
    const viewer = await open(await fixture.api.withToken('viewer'), {
      type: 'TokenCreated,FreezeSet',
    });
    const admin = await open(fixture.api);
    await fixture.api.withToken('viewer');
    bodyOf(await fixture.api.send('PUT', '/v1/freezes/other', { reason: 'audit', project: 'other' }));
    await fixture.api.deploy(newProject());
    await fixture.api.deploy(project, { environment: 'staging' });
    await fixture.api.deploy(project);

    expect(await scoped.read(3)).toMatchObject(
      DEPLOY.map((type) => ({ type, project, environment: 'production' })),
    );
    expect(await viewer.read(1)).toMatchObject([{ type: 'FreezeSet' }]);
    expect((await admin.read(1))[0].type).toBe('TokenCreated');
  });

  test('ends when its token is revoked on another replica, or expires', async () => {
    const revoked = await open(await fixture.api.withToken('viewer', { name: 'to-revoke' }));
    const expiring = await open(await fixture.api.withToken('viewer', { expiresAt: fixture.clock.iso(5) }));
    bodyOf(await fixture.via(1).send('DELETE', '/v1/tokens/to-revoke'));
    await revoked.ended;
    expect(expiring.response.closed).toBe(false);
    fixture.clock.advance(5);
    await expiring.ended;
    await until(() => feeds().count === 0);
  });

  test('starts at the end of the log when asked for an id beyond it, and refuses a malformed one', async () => {
    const feed = await open(fixture.api, { after: 1e12 });
    await fixture.api.deploy(newProject());
    expect((await feed.read(1))[0].id).toBe(feed.startsAfter + 1);

    const { status, body } = await fixture.api.send('GET', '/v1/events', undefined, { 'last-event-id': 'x' });
    expect([status, body.field]).toEqual([400, 'Last-Event-ID']);
  });

  test('lets a reader that pauses catch up, drops one that stops, and holds up no other', async () => {
    await until(() => feeds().count === 0);
    setLimits({ feedStallSeconds: 60 });
    const project = newProject();
    const [paused, quick] = [await open(fixture.api, { project }), await open(fixture.api, { project })];
    paused.response.pause();
    // Enough to fill the system's socket buffers too.
    await publishMany(project, 600, { metadata: { log: 'x'.repeat(16_000) } });
    await quick.read(1200);
    paused.response.resume();
    expect((await paused.read(1200)).map((item) => item.id)).toEqual(idsAfter(paused.startsAfter, 1200));

    setLimits({ feedStallSeconds: 0.5 });
    const stopped = await open(fixture.api, { project, after: 0 });
    stopped.response.pause();
    await until(() => feeds().count === 2);
    stopped.response.resume();
    await stopped.ended;
    expect(stopped.items.length).toBeLessThan(1200);
  }, 60_000);

  test('ends when its replica loses the database, and resumes with what was written meanwhile', async () => {
    const proxy = await TcpProxy.start(fixture.storage.databaseUrl!);
    cleanUp(() => proxy.close());
    const { api, stop } = await startReplica(
      { ...fixture.storage, databaseUrl: proxy.url },
      { clock: fixture.clock },
    );
    cleanUp(stop);
    const feed = await open(api);
    proxy.cut();
    await feed.ended;
    await fixture.api.deploy(newProject());
    proxy.restore();
    const resumed = await until(() => open(api, { after: feed.startsAfter }));
    expect((await resumed.read(3)).map((item) => item.type)).toEqual(DEPLOY);
  });

  test('ends cleanly when the server stops', async () => {
    const feed = await open(fixture.api);
    await fixture.restart();
    await feed.ended;
    expect(feed.response.complete).toBe(true);
  });
});
