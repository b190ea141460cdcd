import { jest } from '@jest/globals';
import { EventStore } from '../../src/store/event-store.js';
import { codesOf, holdAppend } from '../server/holding.js';
import { createTestStorage, describeWithPostgres } from '../support/database.js';
import { findEventStoreServer } from '../support/eventstoredb/server.js';
import { checkGuarantees, describeViolation } from '../support/guarantees.js';
import { wholeLog } from '../support/log.js';
import { ManualClock } from '../support/manual-clock.js';
import { type Replica, startReplica } from '../support/replica.js';
import { until } from '../support/until.js';
import { lockNamed, QUEUE, untilFree, untilRunning, useDatabases } from './fixture.js';

/** Embedded mode has one replica, which plays both parts. */
function locksIn(mode: string) {
  const clock = new ManualClock();
  const closers: (() => unknown)[] = [];
  let replicas: Replica[];
  const here = () => replicas[0]!.api;
  const there = () => replicas.at(-1)!.api;
  const store = () => replicas[0]!.app.get(EventStore);

  beforeAll(async () => {
    const server = mode === 'EventStoreDB' ? await findEventStoreServer() : undefined;
    const storage = await createTestStorage({
      embedded: mode === 'embedded',
      eventStoreServer: server?.url ?? '',
    });
    const start = () => startReplica(storage.settings, { clock });
    replicas = await Promise.all(mode === 'embedded' ? [start()] : [start(), start()]);
    closers.push(...replicas.map(({ stop }) => stop), storage.drop, () => server?.stop());
  }, 90_000);
  const nextDatabase = useDatabases(here);
  afterEach(() => jest.restoreAllMocks());
  afterAll(async () => {
    for (const close of closers) await close();
  });

  /** The first replica's work stops short of an event, as if it had crashed there. Only a sweep can take it up again. */
  function crashBefore(type: string) {
    const append = store().append.bind(store());
    const spy = jest.spyOn(store(), 'append').mockImplementation((request) => {
      if (!request.events.some((event) => event.type === type)) return append(request);
      // A second replica has to finish the work by itself.
      if (replicas.length === 1) spy.mockRestore();
      return Promise.reject(new Error('The replica has crashed.'));
    });
  }

  test('of requests that race for an exclusive lock, one gets it and the others are refused', async () => {
    const { lock, migrate } = nextDatabase();
    const answers = await Promise.all(
      Array.from({ length: 6 }, (_, index) =>
        (index % 2 ? here() : there()).publish(migrate, { environment: `e${index}` }),
      ),
    );
    expect(codesOf(answers)).toEqual([201, ...Array(5).fill('publish_in_progress')]);
    expect(answers.filter(({ body }) => body.lock === lock)).toHaveLength(5);
  });

  test('waiters get the lock in their order', async () => {
    const { lock, shop, blog, migrate } = nextDatabase();
    const first = await here().claim(shop);
    const migration = await there().claim(migrate, QUEUE);
    const last = await here().claim(blog, QUEUE);
    expect(await lockNamed(there(), lock)).toMatchObject({
      holders: [{ project: shop, mode: 'shared' }],
      waiters: [{ project: migrate, mode: 'exclusive' }, { project: blog }],
    });
    await there().complete(first);
    await untilRunning(here(), migration);
    expect(await here().deployment(last)).toMatchObject({ waitingFor: 'lock', locks: { [lock]: 'shared' } });
    await here().complete(migration, 'failed');
    await untilRunning(there(), last);
    await here().complete(last);
    await untilFree(there(), lock);
  });

  test('a crash between a grant and its request leaves no lock behind', async () => {
    const { lock, migrate } = nextDatabase();
    crashBefore('PublishRequested');
    expect((await here().publish(migrate)).status).toBe(500);
    expect((await lockNamed(there(), lock)).holders).toHaveLength(1);
    clock.advance(5);
    await untilFree(there(), lock);
  });

  if (mode !== 'embedded')
    test('a request that was taken for crashed gets no claim with its old grant', async () => {
      const { lock, shop, migrate } = nextDatabase();
      const append = holdAppend(store(), 'PublishRequested', migrate);
      const slow = here().publish(migrate);
      await append.reached;
      clock.advance(5);
      await there().claim(shop);
      append.release();
      expect((await slow).body).toMatchObject({ code: 'publish_in_progress', lock });
    });

  test('a crash before a waiter has its place loses no waiter', async () => {
    const { lock, shop, migrate } = nextDatabase();
    await here().claim(migrate);
    crashBefore('LocksRequested');
    await here().publish(shop, QUEUE);
    await until(async () => (await lockNamed(there(), lock)).waiters[0]?.project === shop);
  });

  test.each(['LocksReleased', 'DeploymentClaimed'])(
    'a hand-over that crashes before %s is finished',
    async (type) => {
      const { shop, migrate } = nextDatabase();
      const migration = await here().claim(migrate);
      const waiter = await here().claim(shop, QUEUE);
      crashBefore(type);
      expect((await here().complete(migration)).status).toBe(200);
      await untilRunning(there(), waiter);
    },
  );

  test('the log keeps the guarantees', async () => {
    const log = (await wholeLog(store())).map(({ stream, revision, body }) => ({
      stream,
      revision,
      event: body as any,
    }));
    expect(checkGuarantees(log).map(describeViolation)).toEqual([]);
  });
}

describe('locks in embedded mode', () => locksIn('embedded'));
for (const mode of ['PostgreSQL', 'EventStoreDB'])
  describeWithPostgres(`locks on two replicas with ${mode}`, () => locksIn(mode));
