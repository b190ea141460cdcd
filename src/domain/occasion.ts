import { type Event, FORMAT_VERSION } from './events.js';
import type { ClockShift } from './steady-time.js';
import { isoTime } from './time.js';

/** When a command is decided, and for whom. */
export interface Occasion extends ClockShift {
  readonly now: number;
  readonly requestId: string;
  readonly principal: string;
}

/** Makes an event that belongs to no environment. */
export function eventOn<Type extends string, Data, Project extends string | null>(
  { now, clockShiftMs, requestId, principal }: Occasion,
  type: Type,
  project: Project,
  data: Data,
): Event<Type, Data, Project, null> {
  return {
    v: FORMAT_VERSION,
    type,
    at: isoTime(now),
    requestId,
    principal,
    project,
    environment: null,
    data,
    clockShiftMs: clockShiftMs || undefined,
  };
}

/** What a command leads to: the events to append, the state after them, and what to tell the caller. */
export interface Decision<State, StreamEvent, Answer> {
  readonly events: readonly StreamEvent[];
  readonly state: State;
  readonly answer: Answer;
}
