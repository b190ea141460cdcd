import { LOG_START, type EventStore, type StoredEvent } from './event-store.js';

/** The log as it stands at the call, in pages. It ends at the head, which is never inside an append. */
export async function* readWholeLog(
  store: EventStore,
  signal: AbortSignal = new AbortController().signal,
): AsyncIterable<readonly StoredEvent[]> {
  const head = await store.head();
  if (head === LOG_START) return;
  for await (const page of store.follow(LOG_START, signal)) {
    const events = page.events.filter(({ position }) => position <= head);
    if (events.length > 0) yield events;
    if (page.position >= head) return;
  }
  signal.throwIfAborted();
}

export async function holdsEvents(store: EventStore): Promise<boolean> {
  for await (const events of readWholeLog(store)) return events.length > 0;
  return false;
}
