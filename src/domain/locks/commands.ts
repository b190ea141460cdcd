import type { EnvironmentRef, LockSet } from '../../contract/index.js';
import type { LockTicket } from './tickets.js';

/* What passes between a project's stream and the stream of locks. */

export interface LockRequest {
  readonly deploymentId: string;
  readonly locks: LockSet;
}

/** A granted ticket, as a project is shown it. */
export type LockGrant = Pick<
  LockTicket,
  'ticket' | 'deploymentId' | 'locks' | 'requestedAt' | 'reservedUntil'
>;

/** How a request's attempt to get its locks went: the grant, or the name of a lock that is busy. */
export type LockAttempt = { readonly grant: LockGrant } | { readonly busy: string };

/** Claims with one of an environment's grants if that is due, and retires those that are of no use. */
export interface SettleLocks {
  readonly type: 'settleLocks';
  readonly environment: string;
  readonly grants: readonly LockGrant[];
}

/** Who in an environment may keep locks, and who waits for them. */
export interface LockNeeds {
  readonly holderId: string | undefined;
  /** The deployments that have left a policy's hold. */
  readonly heldIds: readonly string[];
  /** The waiter that lacks nothing but its locks. */
  readonly waiter: LockRequest | undefined;
}

/** The answer to `settleLocks`. */
export interface LockReport extends EnvironmentRef, LockNeeds {
  readonly kind: 'lockReport';
  readonly revision: number;
  /** No new claim of the environment can cite this ticket, or a lower one. */
  readonly retiredTicket: number;
  readonly afterRecovery: number | undefined;
}

/** Nothing but locks stands between the request and its claim. Try to get them, and decide again with the attempt. */
export interface NeedsLocks {
  readonly kind: 'needsLocks';
  readonly locks: LockSet;
}
