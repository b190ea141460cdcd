import { readEvent } from '../../projections/read-event.js';
import { GuaranteeCheck } from '../../src/guarantees/index.js';
import { isPlaceholder } from '../../src/store/erased-events.js';
import type { EventStore, StoredEvent } from '../../src/store/event-store.js';
import { readWholeLog } from '../../src/store/whole-log.js';
import { describeViolation } from './guarantees.js';

export async function wholeLog(store: EventStore): Promise<StoredEvent[]> {
  const events: StoredEvent[] = [];
  for await (const page of readWholeLog(store)) events.push(...page);
  return events;
}

/** What the guarantee checkers find in the whole log, in words. */
export async function violationsIn(store: EventStore): Promise<string[]> {
  const check = new GuaranteeCheck();
  for (const stored of await wholeLog(store)) {
    if (isPlaceholder(stored)) check.seeErased(stored);
    else check.see({ ...stored, event: readEvent(stored) });
  }
  return check.finish().map(describeViolation);
}
