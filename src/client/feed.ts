import type { AuditItem, EventsQuery, EventType } from '../contract/index.js';
import { type CallOptions, type Connection, parseJson } from './connection.js';
import { ShiplockError, unexpectedAnswer, unreachable } from './errors.js';
import { backoffMs, pause } from './timing.js';

export type FeedMessage<Type extends EventType = EventType> =
  /** From here on no event is missed, so state that is listed now has no gap before the feed. */
  | { readonly type: 'connected' }
  | { readonly type: 'event'; readonly event: AuditItem<Type> }
  /** Once for each outage. The feed reconnects by itself and resumes after its last event. */
  | { readonly type: 'disconnected'; readonly error: ShiplockError };

/** A query that names types of events gets items of only those types. */
export type OfTypes<Type extends EventType> = { type?: Type[] };

/** The server sends a keep-alive every 15 s. */
const SILENCE_LIMIT_MS = 40_000;

/** Ends when `signal` aborts. It throws only what waiting cannot cure, such as a revoked token. */
export async function* followEvents<Type extends EventType>(
  connection: Connection,
  query: EventsQuery & OfTypes<Type>,
  { signal, timeoutMs = SILENCE_LIMIT_MS }: Omit<CallOptions, 'retryMs'>,
): AsyncGenerator<FeedMessage<Type>> {
  const { createParser } = await import('eventsource-parser');
  let { after } = query;
  let wasConnected = false;
  let failures = 0;
  while (!signal?.aborted) {
    const received: { event?: string; id?: string; data: string }[] = [];
    const parser = createParser({ onEvent: (message) => received.push(message) });
    try {
      const options = { query: { ...query, after }, signal, timeoutMs };
      for await (const text of connection.stream('GET', '/v1/events', options)) {
        parser.feed(text);
        for (const { event, id, data } of received.splice(0)) {
          if (event === 'ready') {
            // Never forwards: the events before the server's place may be still to come.
            after = Math.min(after ?? Infinity, Number(id));
            wasConnected = true;
            failures = 0;
            yield { type: 'connected' };
          } else if (event === undefined) {
            const item = parseJson(data) as AuditItem<Type> | undefined;
            if (typeof item?.id !== 'number') throw unexpectedAnswer(connection.url, 200);
            after = item.id;
            yield { type: 'event', event: item };
          }
        }
      }
      throw wasConnected
        ? unreachable(connection.url, new Error('it closed the feed'))
        : unexpectedAnswer(connection.url, 200);
    } catch (error) {
      if (signal?.aborted) return;
      if (!(error instanceof ShiplockError) || !(wasConnected ? error.passing : error.transient)) throw error;
      if (failures++ === 0) yield { type: 'disconnected', error };
      await pause(backoffMs(failures), signal);
    }
  }
}
