import { readEvent } from '../../projections/read-event.js';
import type { EventStore, StoredEvent } from '../../src/store/event-store.js';
import { readWholeLog } from '../../src/store/whole-log.js';
import { checkGuarantees, describeViolation } from './guarantees.js';

export async function wholeLog(store: EventStore): Promise<StoredEvent[]> {
  const events: StoredEvent[] = [];
  for await (const page of readWholeLog(store)) events.push(...page);
  return events;
}

/** What the guarantee checkers find in the whole log, in words. */
export async function violationsIn(store: EventStore): Promise<string[]> {
  const entries = (await wholeLog(store)).map((stored) => ({ ...stored, event: readEvent(stored) }));
  return checkGuarantees(entries).map(describeViolation);
}
