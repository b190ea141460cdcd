import { randomUUID } from 'node:crypto';
import {
  EMPTY_STREAM,
  LOG_START,
  MAX_APPEND_BYTES,
  type EventStore,
  type Position,
} from '../../src/store/event-store.js';
import { until } from '../support/until.js';
import { appendOf, Follower, headAfter, idsOf, newEvent, newStream } from './appends.js';

export interface StoreUnderTest {
  readonly store: EventStore;
  /** Closes the store and removes its data. */
  close(): Promise<void>;
}

/** What every adapter must do. Call it inside a `describe`; `open` is called once, for an empty store. */
export function eventStoreContract(open: () => Promise<StoreUnderTest>): void {
  let subject: StoreUnderTest;
  let store: EventStore;
  const followers: Follower[] = [];

  beforeAll(async () => {
    subject = await open();
    store = subject.store;
  }, 120_000);
  afterEach(async () => {
    for (const follower of followers.splice(0)) expect(await follower.stop()).toBeUndefined();
  });
  afterAll(() => subject.close());

  const readIds = async (stream: string) => idsOf(await store.read(stream, 0, 1000));

  function follow(after: Position) {
    const follower = new Follower(store, after);
    followers.push(follower);
    return follower;
  }

  /** A new stream with `count` events. */
  async function seed(count: number) {
    const events = Array.from({ length: count }, (_, n) => newEvent({ n }));
    const append = appendOf(newStream(), events);
    expect(await store.append(append)).toBe('confirmed');
    return { append, events, stream: append.stream, head: headAfter(append) };
  }

  describe('append and read', () => {
    test('a stream gives back its events in order, numbered from 0', async () => {
      const { stream, head, events } = await seed(2);
      const third = newEvent({ nested: { list: [1, null] } }, 'Other');
      expect(await store.append(appendOf(stream, [third], head))).toBe('confirmed');

      const stored = await store.read(stream, 0, 10);
      expect(stored).toMatchObject([
        { id: events[0].id, type: 'Noted', stream, revision: 0, body: { n: 0 } },
        { id: events[1].id, type: 'Noted', stream, revision: 1, body: { n: 1 } },
        { id: third.id, type: 'Other', stream, revision: 2, body: { nested: { list: [1, null] } } },
      ]);
      expect(stored[0].position).toBeGreaterThan(LOG_START);
      expect(stored[1].position).toBeGreaterThan(stored[0].position);
      expect(stored[2].position).toBeGreaterThan(stored[1].position);
    });

    test('a read keeps to its range, and is empty past the end or for an unknown stream', async () => {
      const { stream, events } = await seed(5);
      expect(idsOf(await store.read(stream, 1, 3))).toEqual(idsOf(events.slice(1, 4)));
      expect(idsOf(await store.read(stream, 3, 10))).toEqual(idsOf(events.slice(3)));
      expect(await store.read(stream, 5, 10)).toEqual([]);
      expect(await store.read(newStream(), 0, 10)).toEqual([]);
    });

    test('any text survives', async () => {
      const body = { text: 'NUL \0, half \ud83d, whole 🚢, \x1b[31mred, \n\r\t\u2028, \\n \' " {a,b} $1' };
      const stream = `${newStream()}/a.b_c:"d",{é}\\`;
      const follower = follow(await store.head());
      await store.append(appendOf(stream, [newEvent(body)]));
      expect(await store.read(stream, 0, 1)).toMatchObject([{ stream, body }]);
      expect(await follower.receive(1)).toMatchObject([{ stream, body }]);
    });

    test('an append may be as large as the limit', async () => {
      const body = { text: 'x'.repeat(MAX_APPEND_BYTES / 30 - '{"text":""}'.length) };
      const events = Array.from({ length: 30 }, () => newEvent(body));
      const stream = newStream();
      expect(await store.append(appendOf(stream, events))).toBe('confirmed');
      expect(await readIds(stream)).toEqual(idsOf(events));
    });
  });

  describe('conflicts', () => {
    test('an append behind or ahead of the head writes nothing', async () => {
      const { stream, events } = await seed(2);
      const behind = { revision: 0, eventId: events[0].id };
      const ahead = { revision: 2, eventId: randomUUID() };
      for (const expected of [EMPTY_STREAM, behind, ahead]) {
        expect(await store.append(appendOf(stream, [newEvent(), newEvent()], expected))).toBe('conflict');
      }
      expect(await store.append(appendOf(newStream(), [newEvent()], behind))).toBe('conflict');
      expect(await readIds(stream)).toEqual(idsOf(events));
    });

    test('of many rivals for one revision, exactly one wins', async () => {
      const { stream, head, events } = await seed(1);
      const rivals = Array.from({ length: 20 }, () => appendOf(stream, [newEvent(), newEvent()], head));
      const results = await Promise.all(rivals.map((rival) => store.append(rival)));

      expect(results.filter((result) => result === 'confirmed')).toHaveLength(1);
      expect(await readIds(stream)).toEqual(
        idsOf([...events, ...rivals[results.indexOf('confirmed')].events]),
      );
    });

    test('concurrent appends, checks, resends and conflicts each get their own answer', async () => {
      const [taken, checked, resent, extended] = await Promise.all([seed(1), seed(1), seed(2), seed(1)]);
      const fresh = appendOf(newStream(), [newEvent(), newEvent(), newEvent()]);
      const extension = appendOf(extended.stream, [newEvent(), newEvent()], extended.head);
      const results = await Promise.all([
        store.append(appendOf(taken.stream, [newEvent(), newEvent()])),
        store.append(appendOf(checked.stream, [], checked.head)),
        store.append(fresh),
        store.append(resent.append),
        store.append(extension),
        store.append(appendOf(newStream(), [], checked.head)),
      ]);

      expect(results).toEqual(['conflict', 'confirmed', 'confirmed', 'confirmed', 'confirmed', 'conflict']);
      expect(await readIds(taken.stream)).toEqual(idsOf(taken.events));
      expect(await readIds(fresh.stream)).toEqual(idsOf(fresh.events));
      expect(await readIds(resent.stream)).toEqual(idsOf(resent.events));
      expect(await readIds(extended.stream)).toEqual(idsOf([...extended.events, ...extension.events]));
    });
  });

  describe('an append with no events', () => {
    test('confirms the head and nothing else', async () => {
      const { stream, head, events } = await seed(2);
      const check = (expected: typeof head) => store.append(appendOf(stream, [], expected));
      expect(await check(head)).toBe('confirmed');
      expect(await check(EMPTY_STREAM)).toBe('conflict');
      expect(await check({ revision: 0, eventId: events[0].id })).toBe('conflict');
      expect(await check({ revision: 1, eventId: randomUUID() })).toBe('conflict');
      expect(await readIds(stream)).toEqual(idsOf(events));
    });

    test('confirms that a stream is empty, and leaves it so', async () => {
      const stream = newStream();
      expect(await store.append(appendOf(stream, []))).toBe('confirmed');
      expect(await store.append(appendOf(stream, [newEvent()]))).toBe('confirmed');
    });
  });

  describe('a resent append', () => {
    test('is confirmed and stored once, however far the stream has moved', async () => {
      const { stream, append: first, head } = await seed(2);
      const second = appendOf(stream, [newEvent(), newEvent()], head);
      const third = appendOf(stream, [newEvent()], headAfter(second));
      for (const append of [first, second, second, third, first, second]) {
        expect(await store.append(append)).toBe('confirmed');
      }
      expect(await readIds(stream)).toEqual(idsOf([...first.events, ...second.events, ...third.events]));
    });

    test('is stored once when it races its original', async () => {
      const append = appendOf(newStream(), [newEvent()]);
      expect(await Promise.all([store.append(append), store.append(append)])).toEqual([
        'confirmed',
        'confirmed',
      ]);
      expect(await readIds(append.stream)).toEqual(idsOf(append.events));
    });

    test('is a conflict if only its first event matches', async () => {
      const { stream, events } = await seed(2);
      expect(await store.append(appendOf(stream, [events[0], newEvent()]))).toBe('conflict');
      expect(await readIds(stream)).toEqual(idsOf(events));
    });
  });

  test('the newest event is the last of the latest append', async () => {
    await seed(1);
    const { stream } = await seed(2);
    expect(await store.newest()).toEqual((await store.read(stream, 1, 1))[0]);
  });

  describe('follow', () => {
    test('gives old events and then new ones, the same as a read does', async () => {
      const start = await store.head();
      const { stream, head } = await seed(2);
      const follower = follow(start);
      await follower.receive(2);
      await store.append(appendOf(stream, [newEvent({ live: true }), newEvent()], head));
      expect(await follower.receive(4)).toEqual(await store.read(stream, 0, 10));
    });

    test('resumes after any position, even inside an append', async () => {
      const { stream, events } = await seed(3);
      const [first] = await store.read(stream, 0, 1);
      expect(idsOf(await follow(first.position).receive(2))).toEqual(idsOf(events.slice(1)));
    });

    test('gives every follower each event once and in one order, while many streams are written', async () => {
      const start = await store.head();
      const early = follow(start);
      const written = await Promise.all(
        Array.from({ length: 10 }, async () => {
          const { stream, events, ...seeded } = await seed(1);
          let { head } = seeded;
          for (let round = 0; round < 10; round++) {
            const append = appendOf(stream, [newEvent(), newEvent()], head);
            await store.append(append);
            events.push(...append.events);
            head = headAfter(append);
          }
          return { stream, events };
        }),
      );

      const seen = await early.receive(210);
      expect(await follow(start).receive(210)).toEqual(seen);
      expect(seen.every((event, n) => n === 0 || event.position > seen[n - 1].position)).toBe(true);
      for (const { stream, events } of written) {
        expect(idsOf(seen.filter((event) => event.stream === stream))).toEqual(idsOf(events));
      }
    });

    test('reaches the head from the start of the log', async () => {
      const { stream } = await seed(1);
      const [last] = await store.read(stream, 0, 1);
      const head = await store.head();
      expect(head).toBeGreaterThanOrEqual(last.position);

      const follower = follow(LOG_START);
      await until(() => follower.pages.some((page) => page.position >= head));
      expect(follower.events.at(-1)).toEqual(last);
    });

    test('ends without an error when it is aborted while waiting', async () => {
      const follower = follow(await store.head());
      await seed(1);
      await follower.receive(1);
      expect(await follower.stop()).toBeUndefined();
    });
  });
}
