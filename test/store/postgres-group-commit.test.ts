import { jest } from '@jest/globals';
import { StoreUnavailableError } from '../../src/store/errors.js';
import { createTestStorage, describeWithPostgres, runSql } from '../support/database.js';
import { appendOf, newEvent, newStream } from './appends.js';
import { TAKE_APPEND_LOCK, useReplicas } from './postgres-replicas.js';

describeWithPostgres('group commit on a PostgreSQL server', () => {
  const { cleanUp, openReplica, holdOpen } = useReplicas();
  let url: string;

  beforeEach(async () => {
    const { settings, drop } = await createTestStorage({ eventStoreServer: '' });
    cleanUp(drop);
    url = settings.databaseUrl!;
  });

  const anAppend = () => appendOf(newStream(), [newEvent()]);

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

  test('closing waits for appends under way and refuses new ones', async () => {
    const storage = await openReplica(url);
    const underWay = storage.store.append(anAppend());
    await storage.close();
    expect(await underWay).toBe('confirmed');
    await expect(storage.store.append(anAppend())).rejects.toThrow(StoreUnavailableError);
  });
});
