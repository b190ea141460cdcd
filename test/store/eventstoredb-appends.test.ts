import { jest } from '@jest/globals';
import { StoreUnavailableError } from '../../src/store/errors.js';
import type { EventStore } from '../../src/store/event-store.js';
import { useCleanUp } from '../support/clean-up.js';
import { openStore } from '../support/eventstoredb/open-store.js';
import { StandIn } from '../support/eventstoredb/stand-in.js';
import { until } from '../support/until.js';
import { appendOf, idsOf, newEvent, newStream } from './appends.js';

let node: StandIn;
let store: EventStore;
const lost = jest.fn();
const cleanUp = useCleanUp();

const anyAppend = () => appendOf(newStream(), [newEvent(), newEvent()]);
/** More appends than there are streams to send them on, so that each stream gets some. */
const appendMany = () => Promise.all(Array.from({ length: 40 }, () => store.append(anyAppend())));
const ALL_CONFIRMED = Array(40).fill('confirmed');

beforeEach(async () => {
  node = await new StandIn().start();
  cleanUp(() => node.stop());
  store = await openStore(node.url);
  cleanUp(() => store.close());
  store.onConnectionLost(lost.mockClear());
});

describe('an append is reported as unknown, and confirmed and stored once when resent', () => {
  test.each(['loseReply', 'endStream'] as const)('after the fault %s', async (fault) => {
    const append = anyAppend();
    node.faults = [fault];
    await expect(store.append({ ...append, timeoutMs: 600_000 })).rejects.toThrow(StoreUnavailableError);
    expect(lost).toHaveBeenCalledTimes(1);

    expect(await store.append(appendOf(append.stream, [newEvent()]))).toBe('conflict');
    expect(await store.append(append)).toBe('confirmed');
    expect(idsOf(await store.read(append.stream, 0, 10))).toEqual(idsOf(append.events));
  });

  test.each(['Server Is Not Ready', 'Unknown', 'SomethingNew'])('after the answer "%s"', async (error) => {
    const append = anyAppend();
    node.faults = [{ error }];
    await expect(store.append(append)).rejects.toThrow(StoreUnavailableError);
    expect(await store.append(append)).toBe('confirmed');
    expect(idsOf(await store.read(append.stream, 0, 10))).toEqual(idsOf(append.events));
  });
});

test.each(['Timeout', 'Server Is Busy'])(
  'after the answer "%s", an append is sent again on the same connection',
  async (error) => {
    node.faults = [{ error }, { error }];
    expect(await store.append(anyAppend())).toBe('confirmed');
    expect(node.faults).toEqual([]);
    expect(lost).not.toHaveBeenCalled();
  },
);

test('an append too large for the server is an error that a resend would not cure, and fails no other', async () => {
  const failure = store.append(appendOf('control', [newEvent({ text: 'x'.repeat(1_100_000) })]));
  const others = appendMany();
  await expect(failure).rejects.toMatchObject({ name: 'Error', message: expect.stringContaining('refused') });
  expect(await others).toEqual(ALL_CONFIRMED);
});

test('an append that the user may not make says so', async () => {
  node.faults = [{ error: 'AccessDenied' }];
  await expect(store.append(anyAppend())).rejects.toThrow('denied access');
});

test('a server whose clock is far ahead takes appends', async () => {
  node.clockAheadMs = 3_600_000;
  expect(await store.append({ ...anyAppend(), timeoutMs: 4000 })).toBe('confirmed');
});

test('an append that runs out of time fails no other on its stream, and its late reply does no harm', async () => {
  node.faults = Array(41).fill('holdReply');
  const hasty = store.append({ ...anyAppend(), timeoutMs: 50 });
  const others = appendMany();
  await expect(hasty).rejects.toThrow('did not answer in time');
  await until(() => node.heldReplies.length === 41);
  for (const reply of node.heldReplies) reply();
  expect(await others).toEqual(ALL_CONFIRMED);
});

test('a stream that stalls while the node answers is closed, and takes no more appends', async () => {
  await appendMany();
  const open = node.appendStreams.size;
  node.faults = ['stall'];
  await expect(store.append({ ...anyAppend(), timeoutMs: 300 })).rejects.toThrow('did not answer in time');
  await until(() => node.appendStreams.size === open - 1);
  expect(await appendMany()).toEqual(ALL_CONFIRMED);
  expect(lost).not.toHaveBeenCalled();
});

test('idle streams that a proxy ends are replaced, and no append fails', async () => {
  await appendMany();
  for (const call of node.appendStreams) call.end();
  await until(() => node.appendStreams.size === 0);
  await store.head();
  expect(await appendMany()).toEqual(ALL_CONFIRMED);
});

test('another client in the process can fail and close while an append waits for its reply', async () => {
  const other = await openStore(node.url);
  node.faults = ['holdReply', 'loseReply'];
  const waiting = store.append(anyAppend());
  const reply = await until(() => node.heldReplies[0]);
  await expect(other.append(anyAppend())).rejects.toThrow(StoreUnavailableError);
  await other.close();
  reply();
  expect(await waiting).toBe('confirmed');
});

test('close finishes the appends under way, ends their streams and refuses later calls', async () => {
  const underWay = appendMany();
  await store.close();
  expect(await underWay).toEqual(ALL_CONFIRMED);
  await until(() => node.appendStreams.size === 0);
  await expect(store.head()).rejects.toThrow(StoreUnavailableError);
});
