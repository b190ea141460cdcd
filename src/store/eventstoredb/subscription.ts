import { convertToCommandError } from '@eventstore/db-client';
import { Alarm } from '../../runtime/alarm.js';
import { LOG_START, MAX_PAGE_BYTES, MAX_PAGE_EVENTS, type Position } from '../event-store.js';
import type { LogRecord } from './namespace.js';
import type { NodeClient } from './node-client.js';
import { unpackPosition } from './positions.js';
import { positionOf, type SubscribedEvent, type SubscribeResponse } from './protocol.js';

export interface Delivery {
  readonly events: readonly LogRecord[];
  readonly position: Position;
}

/** The server reports its position each time it has looked at this many events, whoever wrote them. */
export const CHECKPOINT_EVENTS = 32;
const LONGEST_SLEEP_MS = 60_000;

/** The events after `after` in the streams that start with `prefix`. It ends only by throwing. */
export async function* subscribe(
  client: NodeClient,
  prefix: string,
  after: Position,
  signal: AbortSignal,
): AsyncIterable<Delivery> {
  signal.throwIfAborted();
  const call = client.subscribe(requestFor(prefix, after));
  signal.addEventListener('abort', () => call.cancel());
  const news = new Alarm();
  const waiting: SubscribedEvent[] = [];
  let waitingBytes = 0;
  let position = after;
  let failure: Error | undefined;
  const fail = (error: Error): void => {
    failure ??= convertToCommandError(error);
    news.ring();
  };
  call.on('error', fail).on('end', () => fail(new Error('it ended the subscription')));
  call.on('data', ({ found, checkpoint }: SubscribeResponse) => {
    const event = found?.event;
    const offsets = event ?? checkpoint;
    const reached = offsets ? positionOf(offsets) : position;
    if (reached > position) position = reached;
    if (event) {
      waiting.push(event);
      waitingBytes += event.json.length;
      if (waiting.length >= MAX_PAGE_EVENTS || waitingBytes >= MAX_PAGE_BYTES) call.pause();
    }
    news.ring();
  });

  try {
    for (let delivered = after; ;) {
      await news.wait(LONGEST_SLEEP_MS, signal);
      signal.throwIfAborted();
      if (failure) throw failure;
      if (position === delivered) continue;
      delivered = position;
      const events = waiting.splice(0).map(toRecord);
      waitingBytes = 0;
      call.resume();
      yield { events, position: delivered };
    }
  } finally {
    call.cancel();
  }
}

function requestFor(prefix: string, after: Position): object {
  const { commit, prepare } = unpackPosition(after);
  return {
    options: {
      all: after === LOG_START ? { start: {} } : { position: { commit: `${commit}`, prepare: `${prepare}` } },
      subscription: {},
      filter: { streams: { prefixes: [prefix] }, window: CHECKPOINT_EVENTS, windowsPerCheckpoint: 1 },
      idForm: { text: {} },
    },
  };
}

function toRecord({ id, stream, revision, commit, prepare, metadata, json }: SubscribedEvent): LogRecord {
  return {
    id: id.text,
    type: metadata.type,
    streamId: stream.name,
    revision: revision.toBigInt(),
    position: { commit: commit.toBigInt(), prepare: prepare.toBigInt() },
    data: parseBody(json),
  };
}

/** As in a read, what is not JSON stays text: the views then quarantine its stream, and go on with the others. */
function parseBody(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}
