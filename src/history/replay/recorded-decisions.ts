import { type Conditions, type EnvironmentEvent, SYSTEM_PRINCIPAL } from '../../domain/index.js';
import { freezesAfter } from '../freezes.js';
import type { Recording } from '../incident.js';

/** The events of one command, and what it was decided under. */
export interface RecordedDecision {
  readonly events: EnvironmentEvent[];
  /** The first event that the command itself caused. With none, only time passed. */
  cause?: EnvironmentEvent;
  readonly conditions: Conditions;
}

export function* recordedDecisions(recording: Recording): Generator<RecordedDecision> {
  let { freezes } = recording;
  let decision: RecordedDecision | undefined;
  for (const event of recording.events) {
    if (event.type === 'FreezeSet' || event.type === 'FreezeLifted') {
      freezes = freezesAfter(freezes, event);
      continue;
    }
    if (!decision || !belongsTo(decision, event)) {
      if (decision) yield decision;
      const resumedAt = event.resumedAt ? Date.parse(event.resumedAt) : 0;
      decision = { events: [], conditions: { now: Date.parse(event.at), resumedAt, freezes } };
    }
    decision.events.push(event);
    if (event.principal !== SYSTEM_PRINCIPAL) decision.cause ??= event;
  }
  if (decision) yield decision;
}

function belongsTo({ events: [first], cause }: RecordedDecision, event: EnvironmentEvent): boolean {
  if (cause && event.type === 'PublishRequested') return false;
  return (
    first?.requestId === event.requestId && first.at === event.at && first.environment === event.environment
  );
}
