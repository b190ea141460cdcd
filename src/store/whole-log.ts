import { LOG_START, type EventStore, type LogPage, type Position, type StoredEvent } from './event-store.js';

/** The log after one position and up to another, in pages. The last page ends exactly at `until`. */
export async function* readBetween(
  store: EventStore,
  after: Position,
  until: Position,
  signal: AbortSignal = new AbortController().signal,
): AsyncIterable<LogPage> {
  if (after >= until) return;
  for await (const page of store.follow(after, signal)) {
    if (page.position >= until) {
      yield { events: page.events.filter(({ position }) => position <= until), position: until };
      return;
    }
    yield page;
  }
  signal.throwIfAborted();
}

/** The log as it stands at the call, in pages. It ends at the head, which is never inside an append. */
export async function* readWholeLog(
  store: EventStore,
  signal?: AbortSignal,
): AsyncIterable<readonly StoredEvent[]> {
  for await (const { events } of readBetween(store, LOG_START, await store.head(), signal)) {
    if (events.length > 0) yield events;
  }
}

export async function holdsEvents(store: EventStore): Promise<boolean> {
  for await (const events of readWholeLog(store)) return events.length > 0;
  return false;
}
