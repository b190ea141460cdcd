import type { EnvironmentRef, LockSet } from '../../contract/index.js';
import { isGranted, isSameEnvironment, type LockState, type LockTicket, type LockUser } from './tickets.js';

export interface LockConflict {
  readonly lock: string;
  /** Who has it, or waits for it and came first. */
  readonly user: LockUser;
}

type Applicant = EnvironmentRef & { readonly locks: LockSet };

/** Users by the locks that they use. */
class LockUsers {
  private readonly byLock = new Map<string, { all: LockUser[]; exclusive: LockUser[] }>();

  add(user: LockUser): void {
    for (const [lock, mode] of Object.entries(user.locks)) {
      const users = this.byLock.get(lock) ?? { all: [], exclusive: [] };
      users.all.push(user);
      if (mode === 'exclusive') users.exclusive.push(user);
      this.byLock.set(lock, users);
    }
  }

  /** An environment is never in its own way, since it has one holder at a time. That lets a repair use a kept lock. */
  conflictWith(applicant: Applicant): LockConflict | undefined {
    for (const [lock, mode] of Object.entries(applicant.locks)) {
      const rivals = this.byLock.get(lock)?.[mode === 'exclusive' ? 'all' : 'exclusive'];
      const user = rivals?.find((rival) => !isSameEnvironment(rival, applicant));
      if (user) return { lock, user };
    }
    return undefined;
  }
}

export interface LockQueue {
  /** The waiters that can have their locks now. */
  readonly grantable: readonly LockTicket[];
  /** What would be in the way of one more request. */
  readonly conflictWith: (applicant: Applicant) => LockConflict | undefined;
}

/**
 * A waiter gets all its locks or none, and only if it conflicts with no holder and no earlier waiter. So there is no
 * deadlock, and no one starves. But a waiter behind a hold or a recovery's pause may wait for hours, so until that
 * ends it keeps its place and blocks no one.
 */
export function lockQueue({ tickets }: LockState, unticketed: readonly LockUser[]): LockQueue {
  const stalled = new LockUsers();
  const ahead = new LockUsers();
  for (const user of [...tickets.filter(isGranted), ...unticketed])
    (user.status === 'holding' ? ahead : stalled).add(user);

  const grantable: LockTicket[] = [];
  for (const waiter of tickets) {
    if (isGranted(waiter) || stalled.conflictWith(waiter)) continue;
    if (!ahead.conflictWith(waiter)) grantable.push(waiter);
    ahead.add(waiter);
  }
  return {
    grantable,
    conflictWith: (applicant) => stalled.conflictWith(applicant) ?? ahead.conflictWith(applicant),
  };
}
