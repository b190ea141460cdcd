import type { Call, ClientHistory } from './client-history.js';
import type { LogEntry, LogState } from './log-state.js';

/** What is wrong, and the event or the call that shows it. */
export interface Finding {
  readonly message: string;
  readonly entry?: LogEntry;
  readonly call?: Call;
}

/** Watches one guarantee. Each method answers with the first thing wrong, or nothing. */
export interface Checker {
  /** Judges an event against the state as it stood before that event. */
  event?(entry: LogEntry): string | Finding | undefined;
  /** Hears that what it has seen of a project is erased. */
  forget?(project: string): void;
  /** Judges what is left once the whole log has been seen. */
  end?(): Finding | undefined;
}

export type CheckerFactory = (state: LogState, history: ClientHistory) => Checker;

/** The first call that `judge` has something against. */
export function firstFault(
  calls: readonly Call[] = [],
  judge: (call: Call) => string | undefined,
): Finding | undefined {
  for (const call of calls) {
    const message = judge(call);
    if (message) return { message, call };
  }
  return undefined;
}
