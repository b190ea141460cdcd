import { jest } from '@jest/globals';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { StoreUnavailableError } from '../../src/store/errors.js';
import {
  createTestStorage,
  describeWithPostgres,
  describeWithPostgresPrograms,
  runSql,
} from '../support/database.js';
import { findPostgresPrograms, PostgresServer } from '../support/postgres-server.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';
import { appendOf, headAfter, idsOf, newEvent } from './appends.js';
import { useReplicas } from './postgres-replicas.js';

const { cleanUp, openReplica, follow } = useReplicas();

describeWithPostgres('the event store over a faulty network', () => {
  async function openThroughProxy() {
    const { settings, drop } = await createTestStorage({ eventStoreServer: '' });
    cleanUp(drop);
    const url = settings.databaseUrl!;
    const proxy = await TcpProxy.start(url);
    cleanUp(() => proxy.close());
    const { store } = await openReplica(proxy.url);
    const lost = jest.fn();
    store.onConnectionLost(lost);
    return { url, proxy, store, lost };
  }

  test('an append whose reply was lost is stored once when resent', async () => {
    const { proxy, store, lost } = await openThroughProxy();
    const append = appendOf('shop', [newEvent(), newEvent()]);
    void proxy.dropReply('shiplock.append');
    await expect(store.append(append)).rejects.toThrow(StoreUnavailableError);
    expect(lost).toHaveBeenCalled();
    await until(async () => (await store.head()) === 2n);

    expect(await store.append(append)).toBe('confirmed');
    expect(idsOf(await store.read('shop', 0, 10))).toEqual(idsOf(append.events));
  });

  test('an append that the network delivers after its deadline is not written', async () => {
    const { proxy, store } = await openThroughProxy();
    await store.append(appendOf('first', []));
    proxy.blackHole();
    const late = store.append({ ...appendOf('shop', [newEvent()]), timeoutMs: 200 });
    await expect(late).rejects.toThrow(StoreUnavailableError);
    proxy.restore();
    expect(await store.append(appendOf('shop', []))).toBe('confirmed');
  });

  test('a log that shrinks under a healthy connection counts as a lost connection', async () => {
    const { url, store, lost } = await openThroughProxy();
    const follower = follow(store);
    await store.append(appendOf('shop', [newEvent(), newEvent()]));
    await follower.receive(2);
    await runSql(url, 'delete from shiplock.events where position = 2');

    expect(await follower.ended).toBeInstanceOf(StoreUnavailableError);
    expect(lost).toHaveBeenCalled();
    expect(await follow(store).receive(1)).toHaveLength(1);
  });
});

describeWithPostgresPrograms('the event store on a server of its own', () => {
  async function startServer(settings = {}) {
    const server = await PostgresServer.start({ settings });
    cleanUp(() => server.destroy());
    return server;
  }

  test('a crash loses nothing acknowledged, and the store recovers by itself', async () => {
    // With these settings, only a commit that the store makes durable survives.
    const server = await startServer({ synchronous_commit: 'off', wal_writer_delay: '10s' });
    const { store } = await openReplica(server.url);
    const follower = follow(store);
    const first = appendOf('shop', [newEvent()]);
    const second = appendOf('shop', [newEvent()], headAfter(first));
    await store.append(first);

    await server.crash();
    expect(await follower.ended).toBeInstanceOf(StoreUnavailableError);
    for (const call of [() => store.append(second), () => store.read('shop', 0, 1), () => store.head()]) {
      await expect(call()).rejects.toThrow(StoreUnavailableError);
    }

    await server.start();
    expect(await store.append(second)).toBe('confirmed');
    expect(idsOf(await follow(store).receive(2))).toEqual(idsOf([...first.events, ...second.events]));
  }, 60_000);

  test('a dump restored into a new cluster keeps its history, checkpoints and resends', async () => {
    const [source, target] = await Promise.all([startServer(), startServer()]);
    const first = appendOf('shop', [newEvent({ text: '\0 \\ \t 🚢' }), newEvent()]);
    const before = (await openReplica(source.url)).store;
    await before.append(first);
    const checkpoint = await before.head();

    const run = (program: string, ...args: string[]) =>
      promisify(execFile)(join(findPostgresPrograms()!, program), args);
    const dump = await run('pg_dump', source.url);
    const restore = run('psql', '--set=ON_ERROR_STOP=1', target.url);
    restore.child.stdin!.end(dump.stdout);
    await restore;

    const { store } = await openReplica(target.url);
    const second = appendOf('shop', [newEvent()], headAfter(first));
    expect([await store.append(first), await store.append(second)]).toEqual(['confirmed', 'confirmed']);
    expect((await follow(store).receive(3)).slice(0, 2)).toEqual(await before.read('shop', 0, 10));
    expect(idsOf(await follow(store, checkpoint).receive(1))).toEqual(idsOf(second.events));
  }, 60_000);
});
