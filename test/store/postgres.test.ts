import { jest } from '@jest/globals';
import { randomUUID } from 'node:crypto';
import { StoreUnavailableError } from '../../src/store/errors.js';
import { appendBatch } from '../../src/store/postgres/append-batch.js';
import { createTestStorage, describeWithPostgres, runSql } from '../support/database.js';
import { appendOf, headAfter, idsOf, newEvent, newStream } from './appends.js';
import { TAKE_APPEND_LOCK, untilWaitingForLocks, useReplicas } from './postgres-replicas.js';

describeWithPostgres('the event store on a PostgreSQL server', () => {
  const { cleanUp, openReplica, follow, holdOpen } = useReplicas();
  let url: string;

  beforeEach(async () => {
    const { settings, drop } = await createTestStorage({ eventStoreServer: '' });
    cleanUp(drop);
    url = settings.databaseUrl!;
  });

  const anAppend = () => appendOf(newStream(), [newEvent()]);
  const setDefault = (setting: string) =>
    runSql(url, `alter database ${new URL(url).pathname.slice(1)} set ${setting}`);

  /** Runs `statement` inside each append's transaction, after its events are inserted. */
  const afterInsert = (statement: string) =>
    runSql(
      url,
      `create function hook() returns trigger language plpgsql as $$ begin ${statement}; return null; end $$;
       create trigger hook after insert on shiplock.events for each row execute function hook()`,
    );

  test('a slow commit cannot be overtaken, so a follower skips nothing', async () => {
    const [one, two, reader] = [await openReplica(url), await openReplica(url), await openReplica(url)];
    await afterInsert(`if new.stream = 'slow' then perform pg_advisory_xact_lock(1); end if`);
    const finishSlow = await holdOpen(url, 'select pg_advisory_xact_lock(1)');
    const follower = follow(reader.store);

    const slow = one.store.append(appendOf('slow', [newEvent()]));
    await untilWaitingForLocks(url, 1);
    const fast = two.store.append(appendOf('fast', [newEvent()]));
    await untilWaitingForLocks(url, 2);
    await finishSlow();

    expect(await Promise.all([slow, fast])).toEqual(['confirmed', 'confirmed']);
    expect(await follower.receive(2)).toMatchObject([{ stream: 'slow' }, { stream: 'fast' }]);
  });

  test('busy replicas all see one log without gaps', async () => {
    const replicas = [await openReplica(url), await openReplica(url), await openReplica(url)];
    const followers = replicas.map(({ store }) => follow(store));
    await Promise.all(
      [...replicas, ...replicas].map(async ({ store }) => {
        for (let n = 0; n < 50; n++) await store.append(appendOf(newStream(), [newEvent(), newEvent()]));
      }),
    );
    const log = await runSql(url, 'select id, position from shiplock.events order by position');
    expect(log.at(-1).position).toBe('600');
    for (const follower of followers) expect(idsOf(await follower.receive(600))).toEqual(idsOf(log));
  });

  test.each(['read committed', 'serializable'])(
    'of two replicas that race under %s, one wins',
    async (level) => {
      await setDefault(`default_transaction_isolation = '${level}'`);
      const replicas = [await openReplica(url), await openReplica(url)];
      const release = await holdOpen(url, TAKE_APPEND_LOCK);
      const results = Promise.all(replicas.map(({ store }) => store.append(appendOf('shop', [newEvent()]))));
      await untilWaitingForLocks(url, 2);
      await release();
      expect((await results).sort()).toEqual(['confirmed', 'conflict']);
    },
  );

  test('an unrelated open transaction that has written stalls no one', async () => {
    const [writer, reader] = [await openReplica(url), await openReplica(url)];
    await holdOpen(url, `insert into shiplock.settings values ('unrelated', 'write')`);
    const append = anAppend();
    expect(await writer.store.append(append)).toBe('confirmed');
    expect(idsOf(await follow(reader.store).receive(1))).toEqual(idsOf(append.events));
  });

  test('the right revision with another last event is a conflict', async () => {
    const { store } = await openReplica(url);
    await store.append(appendOf('shop', [newEvent()]));
    expect(await store.append(appendOf('shop', [newEvent()], { revision: 0, eventId: randomUUID() }))).toBe(
      'conflict',
    );
  });

  test('concurrent appends share a commit', async () => {
    const { store } = await openReplica(url);
    await Promise.all(Array.from({ length: 50 }, () => store.append(anAppend())));
    expect(
      await runSql(
        url,
        'select count(*)::int from shiplock.events group by xmin::text order by min(position)',
      ),
    ).toEqual([{ count: 50 }]);
  });

  test('a malformed append fails alone', async () => {
    const { store } = await openReplica(url);
    const malformed = [
      appendOf('two\nlines', [newEvent()]),
      appendOf('body', [{ ...newEvent(), json: '{\n}' }]),
      appendOf('id', [{ ...newEvent(), id: 'not a uuid' }]),
    ];
    const appends = malformed.flatMap((append) => [append, anAppend()]);
    const results = await Promise.allSettled(appends.map((append) => store.append(append)));
    expect(results.map(({ status }) => status)).toEqual(malformed.flatMap(() => ['rejected', 'fulfilled']));
    expect(await store.head()).toBe(3n);
  });

  test('an append that gets the lock too late is not written, and the rest of its batch is', async () => {
    const { store } = await openReplica(url);
    const release = await holdOpen(url, TAKE_APPEND_LOCK);
    const patient = anAppend();
    const confirmed = store.append(patient);
    await expect(store.append({ ...anAppend(), timeoutMs: 200 })).rejects.toThrow(StoreUnavailableError);
    await release();
    expect(await confirmed).toBe('confirmed');
    expect(await runSql(url, 'select stream from shiplock.events')).toEqual([{ stream: patient.stream }]);
  });

  test('a replica whose clock is behind can append', async () => {
    const clock = jest.spyOn(Date, 'now').mockReturnValue(0);
    const { store } = await openReplica(url).finally(() => clock.mockRestore());
    expect(await store.append(anAppend())).toBe('confirmed');
  });

  test.each([
    ['off', 'on'],
    ['remote_apply', 'remote_apply'],
  ])('with synchronous_commit %s, an append commits with %s', async (configured, used) => {
    await setDefault(`synchronous_commit = ${configured}`);
    const { store } = await openReplica(url);
    await afterInsert(`insert into shiplock.settings values ('used', current_setting('synchronous_commit'))`);
    await store.append(anAppend());
    expect(await runSql(url, `select value from shiplock.settings where name = 'used'`)).toEqual([
      { value: used },
    ]);
  });

  test('plans made for an empty log read only a few rows of a long one', async () => {
    const { database, store } = await openReplica(url);
    await database.query('vacuum analyze shiplock.events');
    await database.query('alter table shiplock.events set (autovacuum_enabled = off)');
    const first = appendOf('long', [newEvent()]);
    await store.append(first);
    await database.query(`insert into shiplock.events
      select n + 1, n, gen_random_uuid(), 'long', 'Noted', '{}' from generate_series(1, 20000) n`);

    // A transaction sees its own counts at once. The pool has one connection, which holds the cached plans.
    const rowsRead = await database.transaction(async (transaction) => {
      const count = `select pg_stat_get_xact_tuples_returned('shiplock.events'::regclass)
        + sum(pg_stat_get_xact_tuples_returned(indexrelid))::bigint as n
        from pg_index where indrelid = 'shiplock.events'::regclass`;
      const [before] = await transaction.query<{ n: number }>(count);
      const reply = await appendBatch(transaction, [first, anAppend()], Infinity);
      expect(reply).toMatchObject({ unwritten: ['long'], replayed: ['long'] });
      const [after] = await transaction.query<{ n: number }>(count);
      return after.n - before.n;
    });
    expect(rowsRead).toBeGreaterThan(0);
    expect(rowsRead).toBeLessThan(20);
  });

  test("a follower gets its own replica's events without reading them back", async () => {
    const { database, store } = await openReplica(url);
    // With the clock stopped no poll falls due, so none can come upon the event before its append is answered.
    const now = performance.now();
    const clock = jest.spyOn(performance, 'now').mockReturnValue(now);
    cleanUp(() => clock.mockRestore());
    await store.head();
    const follower = follow(store);
    const first = anAppend();
    await store.append(first);
    await follower.receive(1);
    const query = jest.spyOn(database, 'query');
    await store.append(appendOf(first.stream, [newEvent()], headAfter(first)));
    await follower.receive(2);
    expect(query).not.toHaveBeenCalled();
  });

  test('pages are bounded in events and in bytes', async () => {
    const { store } = await openReplica(url);
    await store.append(
      appendOf(
        'small',
        Array.from({ length: 6000 }, () => newEvent()),
      ),
    );
    const large = () => Array.from({ length: 20 }, () => newEvent({ text: 'x'.repeat(40_000) }));
    await Promise.all(Array.from({ length: 10 }, () => store.append(appendOf(newStream(), large()))));

    const follower = follow(store);
    await follower.receive(6200);
    expect(follower.pages.map(({ events }) => events.length)).toEqual([5000, 1100, 100]);
  });

  test('closing waits for appends under way and refuses new ones', async () => {
    const storage = await openReplica(url);
    const underWay = storage.store.append(anAppend());
    await storage.close();
    expect(await underWay).toBe('confirmed');
    await expect(storage.store.append(anAppend())).rejects.toThrow(StoreUnavailableError);
  });
});
