import type { EnvironmentRef, LockSet, LockStatus } from '../../contract/index.js';
import type { LockEvent } from '../events.js';
import { steadyTime } from '../steady-time.js';

/*
 * Who has a lock is decided in the stream of locks, and who has a claim in the project's. No append spans both. So a
 * deployment gets a numbered ticket for all its locks at once, and its claim cites that ticket. A granted ticket is
 * released only after the project's stream shows that no claim has it or can ever cite it. See `steps.ts`.
 */

/** Longer than a request can take. */
const RESERVED_FOR_MS = 5000;

/** Whoever has locks or waits for them. */
export interface LockUser extends EnvironmentRef {
  /** Null for a holder that a recovery may have forgotten. */
  readonly deploymentId: string | null;
  readonly locks: LockSet;
  readonly status: LockStatus;
  /** When it got this status, if that is known. */
  readonly since: string | null;
  /** The end of a recovery's pause. */
  readonly until?: string | null;
  readonly ticket?: number;
}

export interface LockTicket extends LockUser {
  readonly ticket: number;
  readonly deploymentId: string;
  readonly requestedAt: string;
  /** The revision of the project's stream that showed its waiter. */
  readonly revision?: number;
  /** If it was granted before its request was recorded: the steady time until which that request may still use it. */
  readonly reservedUntil?: number;
}

/** The stream of locks, folded. It has a ticket for each deployment with locks, and at most one waiter per environment. */
export interface LockState {
  readonly lastTicket: number;
  /** In order of arrival. */
  readonly tickets: readonly LockTicket[];
}

export const NO_LOCKS: LockState = { lastTicket: 0, tickets: [] };

export function evolveLocks(state: LockState, event: LockEvent): LockState {
  const { tickets } = state;
  const { ticket, environment, deploymentId, locks } = event.data;
  const changed = (changes: Partial<LockTicket>): LockState => ({
    ...state,
    tickets: tickets.map((each) => (each.ticket === ticket ? { ...each, ...changes } : each)),
  });
  switch (event.type) {
    case 'LocksRequested': {
      const { project, at, data } = event;
      const request = { deploymentId, locks, revision: data.revision, requestedAt: at };
      if (ticket <= state.lastTicket) return changed(request);
      const reservedUntil = data.revision === undefined ? steadyTime(event) + RESERVED_FOR_MS : undefined;
      const added = { ...request, ticket, project, environment, since: at, reservedUntil };
      return { lastTicket: ticket, tickets: [...tickets, { ...added, status: 'waiting' }] };
    }
    case 'LocksGranted':
      return changed({ status: 'holding', since: event.at });
    case 'LocksKept':
      return changed({ status: 'kept', since: event.at });
    case 'LocksReleased':
    case 'LocksWithdrawn':
      return { ...state, tickets: tickets.filter((each) => each.ticket !== ticket) };
  }
}

export function isSameEnvironment(left: EnvironmentRef, right: EnvironmentRef): boolean {
  return left.project === right.project && left.environment === right.environment;
}

export function isGranted({ status }: LockTicket): boolean {
  return status !== 'waiting';
}

/** The locks of `wanted` that `had` does not give, or nothing if it gives them all. */
export function missingLocks(wanted: LockSet, had: LockSet = {}): LockSet | undefined {
  const missing = Object.entries(wanted).filter(
    ([name, mode]) => had[name] !== mode && had[name] !== 'exclusive',
  );
  return missing.length > 0 ? Object.fromEntries(missing) : undefined;
}

export function areSameLocks(left: LockSet, right: LockSet): boolean {
  return !missingLocks(left, right) && !missingLocks(right, left);
}
