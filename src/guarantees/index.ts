import type { Checker, CheckerFactory, Finding } from './checker.js';
import { type ClientHistory, surviving } from './client-history.js';
import { failClosed } from './fail-closed.js';
import { inOrder } from './in-order.js';
import { type LogEntry, LogState } from './log-state.js';
import { nothingLost } from './nothing-lost.js';
import { oneHolder } from './one-holder.js';
import { oneStart } from './one-start.js';
import { onlyTheHolderFinishes } from './only-the-holder-finishes.js';
import { policyHolds } from './policy/policy-holds.js';
import { safeRecovery } from './safe-recovery.js';
import { silenceEndsClaims } from './silence-ends-claims.js';
import { trueAnswers } from './true-answers.js';
import { trueStatus } from './true-status.js';
import { viewsAreDisposable } from './views-are-disposable.js';

export type { Call, ClientHistory, Interval, Reply, Work } from './client-history.js';

export type { LogEntry } from './log-state.js';

export const GUARANTEES = {
  'One holder': oneHolder,
  'One start': oneStart,
  'True answers': trueAnswers,
  'Nothing lost': nothingLost,
  'Silence ends a claim': silenceEndsClaims,
  'Only the holder finishes': onlyTheHolderFinishes,
  'Fail closed': failClosed,
  'Views are disposable': viewsAreDisposable,
  'True status': trueStatus,
  'In order': inOrder,
  'Safe recovery': safeRecovery,
  'Policy holds': policyHolds,
} satisfies Record<string, CheckerFactory>;

export type Guarantee = keyof typeof GUARANTEES;

/** What the log alone cannot show of each guarantee. */
const NEEDS_CLIENT_HISTORY: Record<Guarantee, string | null> = {
  'One holder': 'that no two holders really worked at once',
  'One start': 'that each claim token went to one request, and that only claims were dispatched',
  'True answers': 'that the answers matched the log',
  'Nothing lost': 'that everything acknowledged is in the log',
  'Silence ends a claim': 'that every silent holder was abandoned',
  'Only the holder finishes': 'that no other claim token was accepted',
  'Fail closed': 'all of it, since an outage leaves no events',
  'Views are disposable': 'that each read saw the writes before it',
  'True status': 'that the answers showed what was live',
  'In order': null,
  'Safe recovery': 'what happened in any history that was lost',
  'Policy holds': 'that each policy held from the very moment at which it was acknowledged',
};

export const NOT_CHECKED_BY_THE_LOG = Object.entries(NEEDS_CLIENT_HISTORY).flatMap(([guarantee, what]) =>
  what ? { guarantee, what } : [],
);

export interface Violation extends Finding {
  readonly guarantee: Guarantee;
}

/**
 * Runs every checker over a log that is shown to it one event at a time, each stream from its start. Its memory
 * grows with the environments, the open deployments, the policies, the tokens and the client history, and not with the log.
 */
export class GuaranteeCheck {
  private readonly state = new LogState();
  private readonly violations: Violation[] = [];
  /** A checker leaves at its first violation: what follows from one is noise. */
  private readonly checkers = new Map<Guarantee, Checker>();

  constructor(history: ClientHistory = {}) {
    const remembered = surviving(history);
    for (const [guarantee, create] of Object.entries(GUARANTEES)) {
      const seen = create === safeRecovery ? history : remembered;
      this.checkers.set(guarantee as Guarantee, create(this.state, seen));
    }
  }

  see(entry: LogEntry): void {
    this.checkers.forEach((checker, guarantee) => {
      const found = checker.event?.(entry);
      if (!found) return;
      this.violations.push({ guarantee, entry, ...(typeof found === 'string' ? { message: found } : found) });
      this.checkers.delete(guarantee);
    });
    if (entry.event.type === 'ProjectErased') this.forget(entry.stream);
    this.state.record(entry);
  }

  /** For the placeholder of an erased event. */
  seeErased({ stream, revision }: Omit<LogEntry, 'event'>): void {
    this.forget(stream);
    this.state.erasing.set(stream, revision);
  }

  /** Whether it has seen erased events, and not yet the event that records their erasure. */
  get awaitsErasure(): boolean {
    return this.state.erasing.size > 0;
  }

  /** The first violation of each guarantee, the earliest in the log first. */
  finish(): Violation[] {
    const atTheEnd = [...this.checkers].flatMap(([guarantee, checker]) => {
      const found = checker.end?.();
      return found ? [{ guarantee, ...found }] : [];
    });
    return [...this.violations, ...atTheEnd];
  }

  private forget(stream: string): void {
    const project = this.state.streams.get(stream)?.last.event.project;
    this.state.streams.delete(stream);
    if (project) this.checkers.forEach((checker) => checker.forget?.(project));
  }
}
