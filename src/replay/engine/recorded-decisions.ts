import { type EnvironmentEvent, SYSTEM_PRINCIPAL } from '../../domain/index.js';
import type { IncidentEvent, Recording } from '../incident.js';

/** The events of one command. */
export interface RecordedDecision {
  readonly events: [EnvironmentEvent, ...EnvironmentEvent[]];
  /** The first event that the command itself caused. With none, only time passed. */
  cause?: EnvironmentEvent;
  /** How many changes of freezes, policies and recoveries the recording has before it. */
  readonly changesBefore: number;
}

export function* recordedDecisions(recording?: Recording): Generator<RecordedDecision> {
  let changesBefore = 0;
  let decision: RecordedDecision | undefined;
  const events = recording?.events ?? [];
  for (const [index, event] of events.entries()) {
    if (event.environment === null) {
      if (!isPartOfChange(event, events[index - 1])) changesBefore++;
      continue;
    }
    if (decision && belongsTo(decision, event)) {
      decision.events.push(event);
    } else {
      if (decision) yield decision;
      decision = { events: [event], changesBefore };
    }
    if (event.principal !== SYSTEM_PRINCIPAL) decision.cause ??= event;
  }
  if (decision) yield decision;
}

/** Whether a control event was written together with the one before it, as when a file of policies is applied. */
export function isPartOfChange(
  { requestId, at }: IncidentEvent,
  previous: IncidentEvent | undefined,
): boolean {
  return previous?.environment === null && previous.requestId === requestId && previous.at === at;
}

function belongsTo({ events: [first], cause }: RecordedDecision, event: EnvironmentEvent): boolean {
  if (cause && event.type === 'PublishRequested') return false;
  return (
    first.requestId === event.requestId && first.at === event.at && first.environment === event.environment
  );
}
