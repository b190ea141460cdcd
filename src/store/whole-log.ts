import { isPlaceholder } from './erased-events.js';
import { type EventStore, LOG_START, type Position, type StoredEvent } from './event-store.js';
import { followLog } from './follow-log.js';

/** The log as it stands at the call, in pages. It ends at the head, which is never inside an append or an erasure. */
export async function* readWholeLog(
  store: EventStore,
  signal?: AbortSignal,
): AsyncIterable<readonly StoredEvent[]> {
  /** The streams whose last event so far is a placeholder. Their erasure may have come after the call. */
  const unfinished = new Set<string>();
  let position = LOG_START;
  let from: Position;
  do {
    from = position;
    for await (const page of followLog(store, from, { signal })) {
      for (const event of page.events) unfinished[isPlaceholder(event) ? 'add' : 'delete'](event.stream);
      position = page.position;
      if (page.events.length > 0) yield page.events;
    }
  } while (unfinished.size > 0 && position > from);
}

export async function holdsEvents(store: EventStore): Promise<boolean> {
  for await (const events of readWholeLog(store)) return events.length > 0;
  return false;
}
