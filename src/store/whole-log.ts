import { type EventStore, LOG_START, type StoredEvent } from './event-store.js';
import { followLog } from './follow-log.js';

/** The log as it stands at the call, in pages. It ends at the head, which is never inside an append. */
export async function* readWholeLog(
  store: EventStore,
  signal?: AbortSignal,
): AsyncIterable<readonly StoredEvent[]> {
  for await (const { events } of followLog(store, LOG_START, { signal })) {
    if (events.length > 0) yield events;
  }
}

export async function holdsEvents(store: EventStore): Promise<boolean> {
  for await (const events of readWholeLog(store)) return events.length > 0;
  return false;
}
