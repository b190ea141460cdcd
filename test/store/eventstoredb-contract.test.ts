import { randomUUID } from 'node:crypto';
import { type EventStore, LOG_START, MAX_PAGE_EVENTS } from '../../src/store/event-store.js';
import { parseAddress } from '../../src/store/eventstoredb/address.js';
import { NodeClient } from '../../src/store/eventstoredb/node-client.js';
import { holdsEvents } from '../../src/store/whole-log.js';
import { openStore } from '../support/eventstoredb/open-store.js';
import {
  type EventStoreServer,
  findEventStoreServer,
  withNewNamespace,
} from '../support/eventstoredb/server.js';
import { until } from '../support/until.js';
import { appendOf, Follower, headAfter, idsOf, newEvent } from './appends.js';
import { eventStoreContract } from './contract.js';

let server: EventStoreServer;

beforeAll(async () => {
  server = await findEventStoreServer();
  process.stderr.write(`Testing EventStoreDB on ${server.name}.\n`);
}, 180_000);
afterAll(() => server.stop());

describe('the event store on EventStoreDB', () =>
  eventStoreContract(async () => {
    const store = await openStore(withNewNamespace(server.url));
    return { store, close: () => store.close() };
  }));

describe('a server that others use too', () => {
  let url: string;
  let store: EventStore;
  let otherApplication: NodeClient;

  beforeEach(async () => {
    url = withNewNamespace(server.url);
    store = await openStore(url);
    otherApplication = await NodeClient.connect(parseAddress(server.url));
  });
  afterEach(() => Promise.all([store.close(), otherApplication.close()]));

  async function writeForeignEvents(count: number, stream = `orders-${randomUUID()}`) {
    const events = Array.from({ length: count }, () => newEvent({}, 'Ordered'));
    await otherApplication.nextAppendStream().append({ stream, revision: -1, events });
  }

  test('their streams are not ours, whatever they are called', async () => {
    const stream = `project-${randomUUID()}`;
    const neighbour = await openStore(`${url}-longer`);
    await writeForeignEvents(2, stream);
    await neighbour.append(appendOf(stream, [newEvent()]));
    await neighbour.close();
    expect(await store.read(stream, 0, 10)).toEqual([]);
    expect(await holdsEvents(store)).toBe(false);

    const ours = appendOf(stream, [newEvent()]);
    expect(await store.append(ours)).toBe('confirmed');
    const follower = new Follower(store, LOG_START);
    expect(idsOf(await follower.receive(1))).toEqual(idsOf(ours.events));
    await follower.stop();
  });

  test.each([1, 31, 63, 95, 96, 97, 500])(
    'live and late followers reach the head behind %i foreign events',
    async (count) => {
      const live = new Follower(store, LOG_START);
      await store.append(appendOf('control', [newEvent()]));
      const [ours] = await live.receive(1);
      await writeForeignEvents(count);

      const head = await store.head();
      expect(head).toBeGreaterThanOrEqual(ours.position);
      expect(await store.head()).toBeGreaterThanOrEqual(head);
      for (const follower of [live, new Follower(store, LOG_START)]) {
        await until(() => follower.pages.at(-1)!.position >= head);
        expect(follower.events).toEqual([ours]);
        expect(await follower.stop()).toBeUndefined();
      }
    },
  );

  test('a follower resumes from a position that lies among foreign events', async () => {
    const first = appendOf('control', [newEvent()]);
    await store.append(first);
    await writeForeignEvents(200);
    const head = await store.head();
    const before = new Follower(store, LOG_START);
    const checkpoint = await until(() => before.pages.find(({ position }) => position >= head)?.position);
    await before.stop();

    const second = appendOf('control', [newEvent()], headAfter(first));
    await store.append(second);
    const after = new Follower(store, checkpoint);
    expect(idsOf(await after.receive(1))).toEqual(idsOf(second.events));
    await after.stop();
  });

  test('an append after another event than the one expected is a conflict, on any connection', async () => {
    await store.append(appendOf('control', [newEvent()]));
    const mistaken = appendOf('control', [newEvent()], { revision: 0, eventId: randomUUID() });
    const replica = await openStore(url);
    expect([await store.append(mistaken), await replica.append(mistaken)]).toEqual(['conflict', 'conflict']);
    await replica.close();
  });

  test('an event that is not JSON reaches a follower as it reaches a reader', async () => {
    await store.append(appendOf('control', [{ ...newEvent(), json: '{"cut' }]));
    const follower = new Follower(store, LOG_START);
    expect(await follower.receive(1)).toEqual(await store.read('control', 0, 1));
    await follower.stop();
  });

  test('a slow follower gets bounded pages, and no checkpoint ahead of its events', async () => {
    const append = appendOf(
      'control',
      Array.from({ length: 12_000 }, () => newEvent()),
    );
    await store.append(append);
    await writeForeignEvents(200);
    const head = await store.head();

    const seen = [];
    let checkpoint = LOG_START;
    for await (const { events, position } of store.follow(LOG_START, new AbortController().signal)) {
      expect(events.length).toBeLessThanOrEqual(MAX_PAGE_EVENTS);
      expect(events.filter((event) => event.position <= checkpoint)).toEqual([]);
      seen.push(...events);
      checkpoint = position;
      if (position >= head) break;
      // A round trip, during which the subscription runs ahead.
      await store.read('control', 0, 200);
    }
    expect(idsOf(seen)).toEqual(idsOf(append.events));
  });
});
