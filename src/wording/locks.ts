import type { Deployment, Lock, LockEntry, LockSet, LockStatus } from '../contract/index.js';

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

function standing(name: string, entry: LockEntry): string {
  const { status, project, deploymentId, until } = entry;
  const release = deploymentId ? ` (shiplock force-release ${project} ${deploymentId} --reason TEXT)` : '';
  switch (status) {
    case 'holding':
      return `${whose(entry)} has ${name}`;
    case 'waiting':
      return `${whose(entry)} waits for ${name} and came first`;
    case 'kept':
      return `${whose(entry)} did not succeed, and keeps ${name} until its hold is released${release}`;
    case 'recovery':
      return `${whose(entry)} may still have ${name} after a recovery, until ${until}`;
  }
}

/** Who is in the way of a deployment that waits for locks. What needs a person is named first. */
export function whoBlocks({ id, project, environment }: Deployment, locks: readonly Lock[]): string | null {
  const blockers = locks.flatMap(({ name, holders, waiters }) => {
    const place = waiters.findIndex(({ deploymentId }) => deploymentId === id);
    if (place < 0) return [];
    return [...holders, ...waiters.slice(0, place)]
      .filter(({ mode }) => mode === 'exclusive' || waiters[place]?.mode === 'exclusive')
      .filter((entry) => entry.project !== project || entry.environment !== environment)
      .map((entry) => ({ name, entry }));
  });
  const first = (['kept', 'recovery', 'holding', 'waiting'] as const)
    .flatMap((status) => blockers.filter(({ entry }) => entry.status === status))
    .at(0);
  return first ? standing(first.name, first.entry) : null;
}
