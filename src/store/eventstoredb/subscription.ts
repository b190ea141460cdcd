import { addAbortSignal } from 'node:stream';
import {
  START,
  streamNameFilter,
  type Position as LogPosition,
  type RecordedEvent,
  type ResolvedEvent,
} from '@eventstore/db-client';
import { LOG_START, type Position } from '../event-store.js';
import type { NodeClient } from './node-client.js';
import { packPosition, unpackPosition } from './positions.js';

export interface Delivery {
  readonly events: readonly RecordedEvent[];
  readonly position: Position;
}

/** The server reports its position each time it has looked at this many events, whoever wrote them. */
export const CHECKPOINT_EVENTS = 32;
const PAGE_EVENTS = 1000;

type Message = ResolvedEvent & { readonly checkpoint?: LogPosition };

/** The events after `after` in the streams that start with `prefix`. It ends only by throwing. */
export async function* subscribe(
  client: NodeClient,
  prefix: string,
  after: Position,
  signal: AbortSignal,
): AsyncIterable<Delivery> {
  const filter = streamNameFilter({
    prefixes: [prefix],
    maxSearchWindow: CHECKPOINT_EVENTS,
    // This fires while earlier events still wait in the buffer. Queued behind them, it cannot overtake them.
    checkpointReached: (subscription, checkpoint) => void subscription.push({ checkpoint }),
  });
  const subscription = client.subscribeToAll(
    { fromPosition: after === LOG_START ? START : unpackPosition(after), filter, requiresLeader: true },
    { highWaterMark: PAGE_EVENTS },
  );
  addAbortSignal(signal, subscription).on('error', () => undefined);
  let position = after;
  try {
    for await (const first of subscription) {
      const events: RecordedEvent[] = [];
      const before = position;
      let message: Message | null = first;
      while (message) {
        const reached = packPosition((message.event?.position ?? message.checkpoint)!);
        if (reached > position) position = reached;
        if (message.event) events.push(message.event);
        message = events.length < PAGE_EVENTS ? (subscription.read() as Message | null) : null;
      }
      if (position > before) yield { events, position };
      signal.throwIfAborted();
    }
    throw new Error('it ended the subscription');
  } finally {
    void subscription.unsubscribe();
  }
}
