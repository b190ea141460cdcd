import { join } from 'node:path';
import { bodyOf, type Api } from '../support/api.js';
import { createTestStorage, describeWithPostgres, type TestStorage } from '../support/database.js';
import { findEventStoreServer, type EventStoreServer } from '../support/eventstoredb/server.js';
import {
  runShiplock,
  serve,
  serverVariables,
  ShiplockProcess,
  type ServerProcess,
} from '../support/process.js';

describeWithPostgres('an installation on EventStoreDB', () => {
  const cleanUps: (() => unknown)[] = [];
  let eventStore: EventStoreServer;
  let original: TestStorage;
  let server: ServerProcess;
  let viewerToken: string | null;
  let running: unknown;

  async function storageOn(eventStoreServer: string) {
    const storage = await createTestStorage({ eventStoreServer });
    cleanUps.push(storage.drop);
    return storage;
  }

  async function start(settings: TestStorage['settings']) {
    const started = await serve(settings);
    cleanUps.push(() => started.stop());
    return started;
  }

  const viewsOf = (api: Api) =>
    Promise.all(
      ['/v1/audit', '/v1/deployments', '/v1/projects/acme%2Fshop/environments/production'].map((path) =>
        api.get(path).then(bodyOf),
      ),
    );

  /** A new database cannot tell how long the servers were away, so a running claim keeps what was left of its lease. */
  async function expectSameViews(api: Api) {
    const [moved, before] = await Promise.all([viewsOf(api), viewsOf(server.api)]);
    const claimIn = ([, deployments]: any[]) => deployments.items.find(({ status }) => status === 'running');
    expect(Date.parse(claimIn(moved).expiresAt)).toBeGreaterThanOrEqual(
      Date.parse(claimIn(before).expiresAt),
    );
    claimIn(moved).expiresAt = claimIn(before).expiresAt;
    expect(moved).toEqual(before);
  }

  beforeAll(async () => {
    eventStore = await findEventStoreServer();
    cleanUps.push(eventStore.stop);
    original = await storageOn(eventStore.url);
    server = await start(original.settings);
    await server.api.deploy('acme/shop', { version: 'v1', slug: 'shop' });
    viewerToken = (await server.api.withToken('viewer')).token;
    running = await server.api.claim('blog', { version: 'v2' });
    await server.api.publish('blog');
  }, 180_000);
  afterAll(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });

  test('has equal views when they are rebuilt into an empty PostgreSQL', async () => {
    const { settings } = await storageOn('');
    const rebuilt = await start({ ...settings, eventStoreUrl: original.settings.eventStoreUrl });
    await expectSameViews(rebuilt.api);
  });

  test('moves to PostgreSQL through a pipe with its history, tokens, slugs and claims', async () => {
    const target = await storageOn('');
    const backup = new ShiplockProcess(['backup', '-'], serverVariables(original.settings));
    const restore = new ShiplockProcess(['restore', '--move', '-'], serverVariables(target.settings));
    backup.child.stdout.pipe(restore.child.stdin);
    expect(await backup.exited).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/Backed up \d+ events/),
    });
    expect(await restore.exited).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/Restored \d+ events/),
    });

    const { api } = await start(target.settings);
    await expectSameViews(api);
    expect((await api.as(viewerToken).get('/v1/deployments')).status).toBe(200);
    expect((await api.publish('other', { slug: 'shop' })).body.code).toBe('slug_taken');
    expect((await api.publish('blog')).body.code).toBe('publish_in_progress');
    expect((await api.complete(running)).status).toBe(200);
  });

  test('refuses in one line to be restored over, or to serve without its event store', async () => {
    const variables = serverVariables(original.settings);
    const file = join(original.settings.dataDir, 'backup.jsonl');
    expect(await runShiplock(['backup', file], variables)).toMatchObject({ code: 0, stdout: '' });
    const [restore, misdirected] = await Promise.all([
      runShiplock(['restore', file], variables),
      runShiplock(['serve'], { ...variables, SHIPLOCK_EVENTSTORE_URL: undefined }),
    ]);
    expect(restore).toMatchObject({ code: 1, stderr: expect.stringMatching(/^.*already holds events.*\n$/) });
    expect(misdirected).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^.*SHIPLOCK_EVENTSTORE_URL.*\n$/),
    });
  });

  test('does not report success for a backup that no one took', async () => {
    const backup = new ShiplockProcess(['backup', '-'], serverVariables(original.settings));
    backup.child.stdout.destroy();
    expect((await backup.exited).code).toBe(1);
  });
});
