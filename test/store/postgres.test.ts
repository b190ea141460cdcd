import { randomUUID } from 'node:crypto';
import { createTestStorage, describeWithPostgres, runSql } from '../support/database.js';
import { appendOf, idsOf, newEvent, newStream } from './appends.js';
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
});
