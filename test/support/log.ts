import { readEvent } from '../../src/domain/index.js';
import { checkGuarantees, describeViolation } from '../../src/history/guarantees/index.js';
import { type EventStore, LOG_START, type StoredEvent } from '../../src/store/event-store.js';

export async function wholeLog(store: EventStore): Promise<StoredEvent[]> {
  const head = await store.head();
  const events: StoredEvent[] = [];
  if (head === LOG_START) return events;
  for await (const page of store.follow(LOG_START, new AbortController().signal)) {
    events.push(...page.events);
    if (page.position >= head) break;
  }
  return events;
}

/** What the guarantee checkers find in the whole log, in words. */
export async function violationsIn(store: EventStore): Promise<string[]> {
  const entries = (await wholeLog(store)).map((stored) => ({ ...stored, event: readEvent(stored) }));
  return checkGuarantees(entries).map(describeViolation);
}
