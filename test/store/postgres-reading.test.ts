import { jest } from '@jest/globals';
import { appendBatch } from '../../src/store/postgres/append-batch.js';
import { createTestStorage, describeWithPostgres } from '../support/database.js';
import { appendOf, headAfter, newEvent, newStream } from './appends.js';
import { useReplicas } from './postgres-replicas.js';

describeWithPostgres('reading the log on a PostgreSQL server', () => {
  const { cleanUp, openReplica, follow } = useReplicas();
  let url: string;

  beforeEach(async () => {
    const { settings, drop } = await createTestStorage({ eventStoreServer: '' });
    cleanUp(drop);
    url = settings.databaseUrl!;
  });

  const anAppend = () => appendOf(newStream(), [newEvent()]);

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
});
