import { jest } from '@jest/globals';
import { StoreUnavailableError } from '../../src/store/errors.js';
import { type EventStore, LOG_START } from '../../src/store/event-store.js';
import { useCleanUp } from '../support/clean-up.js';
import { Log } from '../support/eventstoredb/log.js';
import { openStore } from '../support/eventstoredb/open-store.js';
import { StandIn } from '../support/eventstoredb/stand-in.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';
import { appendOf, Follower, headAfter, idsOf, newEvent, newStream } from './appends.js';

let node: StandIn;
let store: EventStore;
const cleanUp = useCleanUp();

async function startNode(log?: Log) {
  const started = await new StandIn(log).start();
  cleanUp(() => started.stop());
  return started;
}

async function open(url: string) {
  const opened = await openStore(url);
  cleanUp(() => opened.close());
  return opened;
}

const anyAppend = () => appendOf(newStream(), [newEvent(), newEvent()]);

beforeEach(async () => {
  node = await startNode();
  store = await open(node.url);
});

describe('a dropped subscription resumes with no gap and no repeat', () => {
  test.each([
    ['the server ends it', () => node.endSubscriptions()],
    ['the server restarts', () => (node.stop(), node.start())],
  ])('when %s', async (_when, drop) => {
    const first = anyAppend();
    await store.append(first);
    const before = new Follower(store, LOG_START);
    await before.receive(2);
    await drop();
    expect(await before.ended).toBeInstanceOf(StoreUnavailableError);

    const second = appendOf(first.stream, [newEvent()], headAfter(first));
    await until(() => store.append(second));
    const after = new Follower(store, before.pages.at(-1)!.position);
    await after.receive(1);
    expect(idsOf([...before.events, ...after.events])).toEqual(idsOf([...first.events, ...second.events]));
    await after.stop();
  });
});

describe('a silent server', () => {
  test('fails each kind of call, and ends the followers that would wait for ever', async () => {
    const follower = new Follower(store, LOG_START);
    await store.append(anyAppend());
    await follower.receive(2);
    node.silent = true;
    const calls = [
      store.append({ ...anyAppend(), timeoutMs: 1200 }),
      store.read('control', 0, 1),
      store.head(),
    ];
    for (const call of calls.map((call) => call.catch((error) => error))) {
      expect(await call).toBeInstanceOf(StoreUnavailableError);
    }
    expect(await follower.ended).toBeInstanceOf(StoreUnavailableError);

    node.silent = false;
    expect(await store.append(anyAppend())).toBe('confirmed');
  });

  test('is left for a new socket, though the old one never closes', async () => {
    const proxy = await TcpProxy.start(node.url);
    cleanUp(() => proxy.close());
    const proxied = await open(proxy.url);
    proxy.blackHole();
    await expect(proxied.append({ ...anyAppend(), timeoutMs: 1200 })).rejects.toThrow(
      'did not answer in time',
    );
    const accepted = new Promise((resolve) => proxy['server'].once('connection', resolve));
    const retry = proxied.append(anyAppend());
    await accepted;
    proxy.restore();
    expect(await retry).toBe('confirmed');
  });
});

describe('a cluster', () => {
  test('calls follow the leadership without failing', async () => {
    const append = anyAppend();
    await store.append(append);
    const successor = await startNode(node.log);
    node.leader = successor;

    const results = await Promise.all([
      store.append(anyAppend()),
      store.append(appendOf(append.stream, [], headAfter(append))),
      store.read(append.stream, 0, 10).then(idsOf),
    ]);
    expect(results).toEqual(['confirmed', 'confirmed', idsOf(append.events)]);
    expect(successor.eventsRead).toBeGreaterThan(0);
  });

  test('nodes that refer to each other fail the call when its time is up', async () => {
    const other = await startNode(node.log);
    node.leader = other;
    other.leader = node;
    await expect(store.append({ ...anyAppend(), timeoutMs: 300 })).rejects.toThrow(StoreUnavailableError);
  });

  test('the next leader is discovered, even after every node was down', async () => {
    const other = await startNode(node.log);
    other.leader = node;
    const clustered = await open(`kurrentdb://127.0.0.1:${other.port},127.0.0.1:${node.port}?tls=false`);
    node.stop();
    other.stop();
    for (let call = 0; call < 2; call++)
      await expect(clustered.head()).rejects.toThrow(StoreUnavailableError);

    other.leader = undefined;
    await other.start();
    const append = anyAppend();
    expect(await until(() => clustered.append(append))).toBe('confirmed');
  });
});

test('an outage is reported as one lost connection, however many calls fail', async () => {
  const lost = jest.fn();
  store.onConnectionLost(lost);
  node.stop();
  for (let call = 0; call < 3; call++) await expect(store.head()).rejects.toThrow(StoreUnavailableError);
  expect(lost).toHaveBeenCalledTimes(1);
});

test('a server that comes back empty is not written to', async () => {
  const follower = new Follower(store, LOG_START);
  await store.append(anyAppend());
  await follower.receive(2);
  node.stop();
  await follower.ended;
  node.log = new Log();
  await node.start();

  await expect(store.append(anyAppend())).rejects.toThrow('has been emptied or replaced');
  expect(node.log.events).toEqual([]);
});

test('finding the head reads little, however much others have written', async () => {
  await store.append(anyAppend());
  const foreign = Array.from({ length: 5000 }, () => ({ ...newEvent(), data: new Uint8Array() }));
  node.log.append('orders', 'any', foreign);
  node.eventsRead = 0;
  const head = await store.head();
  expect(node.eventsRead).toBeLessThan(100);

  node.eventsRead = 0;
  expect(await store.head()).toBe(head);
  expect(node.eventsRead).toBe(1);
});
