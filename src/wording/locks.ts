import type {
  Deployment,
  EnvironmentRef,
  Lock,
  LockEntry,
  LockMode,
  LockSet,
  LockStatus,
} from '../contract/index.js';

export const LOCK_STATES: Record<LockStatus, string> = {
  holding: 'holding',
  kept: 'kept by a hold',
  recovery: 'paused',
  waiting: 'waiting',
};

/** `db (exclusive), queue (shared)` */
export function listLocks(locks: LockSet, mark = (name: string): string => name): string {
  return Object.entries(locks)
    .map(([name, mode]) => `${mark(name)} (${mode})`)
    .join(', ');
}

/** `the lock db (shared)` */
export function theLocks(locks: LockSet, mark?: (name: string) => string): string {
  return `the lock${Object.keys(locks).length > 1 ? 's' : ''} ${listLocks(locks, mark)}`;
}

function whose({ project, environment, by }: LockEntry): string {
  if (project === null) return 'a deployment outside your scope';
  return `${project} (${environment})${by ? `, run by ${by},` : ''}`;
}

/** Someone who has, keeps or awaits the lock `name`. */
export interface LockBlocker {
  readonly name: string;
  readonly entry: LockEntry;
}

export function describeBlocker({ name, entry }: LockBlocker): string {
  switch (entry.status) {
    case 'holding':
      return `${whose(entry)} has ${name}`;
    case 'waiting':
      return `${whose(entry)} waits for ${name} and came first`;
    case 'kept':
      return `${whose(entry)} did not succeed, and keeps ${name} until its hold is released`;
    case 'recovery':
      return `${whose(entry)} may still have ${name} after a recovery, until ${entry.until}`;
  }
}

function conflicting(
  where: EnvironmentRef,
  name: string,
  mode: LockMode,
  entries: readonly LockEntry[],
): LockBlocker[] {
  return entries
    .filter((entry) => entry.mode === 'exclusive' || mode === 'exclusive')
    .filter((entry) => entry.project !== where.project || entry.environment !== where.environment)
    .map((entry) => ({ name, entry }));
}

function firstWith(
  statuses: readonly LockStatus[],
  blockers: readonly LockBlocker[],
): LockBlocker | undefined {
  return statuses.flatMap((status) => blockers.filter(({ entry }) => entry.status === status)).at(0);
}

/** Who is in the way of a deployment that waits for locks. What needs a person is named first. */
export function findBlocker(deployment: Deployment, locks: readonly Lock[]): LockBlocker | undefined {
  const blockers = locks.flatMap(({ name, holders, waiters }) => {
    const position = waiters.findIndex(({ deploymentId }) => deploymentId === deployment.id);
    const own = waiters[position];
    return own ? conflicting(deployment, name, own.mode, [...holders, ...waiters.slice(0, position)]) : [];
  });
  return firstWith(['kept', 'recovery', 'holding', 'waiting'], blockers);
}

/** The hold or the pause elsewhere that would keep out a request which needs the locks `needed`. */
export function findLastingBlocker(
  where: EnvironmentRef,
  needed: readonly LockSet[],
  locks: readonly Lock[],
): LockBlocker | undefined {
  const wanted = needed.flatMap((set) => Object.entries(set));
  const blockers = wanted.flatMap(([name, mode]) =>
    conflicting(where, name, mode, locks.find((lock) => lock.name === name)?.holders ?? []),
  );
  return firstWith(['kept', 'recovery'], blockers);
}
