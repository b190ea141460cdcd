import { environmentKey } from '../../src/collections/environment-key.js';
import type { LockSet } from '../../src/contract/index.js';
import type { LockEvent } from '../../src/domain/index.js';
import type { Interval, LogEntry } from '../../src/guarantees/index.js';
import { CONTROL_LAG_MS, ENDINGS, steadyTime, subjectOf } from '../../src/guarantees/log-state.js';
import { contestedLock } from '../../src/guarantees/policy/lock-users.js';
import { LASTING_LOCKS } from './policies.js';

const placeOf = ({ project, data }: LockEvent) => environmentKey({ project, environment: data.environment });
const areRivals = (left: LockEvent, right: LockEvent) =>
  placeOf(left) !== placeOf(right) && contestedLock(left.data.locks, right.data.locks) !== undefined;

/** No one starves as long as no one is overtaken. Only a waiter that a hold or a recovery keeps out may be. */
export function findOvertakenWaiter(log: readonly LogEntry[], longestLeaseSeconds: number): string[] {
  const holds = holdsIn(log);
  const waiting = new Map<number, LockEvent>();
  let pausedUntil = -Infinity;

  const isKeptOut = ({ data: { locks } }: LockEvent, now: number) => {
    // A hold also has any lock that a policy gives it later.
    const mayMeetAnyHold = Object.keys(locks).some((name) => !LASTING_LOCKS.includes(name));
    const present = holds.filter(({ from, until }) => from <= now && now <= until);
    return now < pausedUntil || present.some((hold) => mayMeetAnyHold || contestedLock(hold.locks, locks));
  };

  for (const { event } of log) {
    if (event.type === 'RecoveryStarted')
      pausedUntil = steadyTime(event) + 1000 * longestLeaseSeconds + CONTROL_LAG_MS;
    if (event.type === 'LocksRequested') waiting.set(event.data.ticket, event);
    if (event.type === 'LocksWithdrawn') waiting.delete(event.data.ticket);
    if (event.type !== 'LocksGranted') continue;
    waiting.delete(event.data.ticket);
    const passed = [...waiting.values()].find(
      (waiter) =>
        waiter.data.ticket < event.data.ticket &&
        areRivals(waiter, event) &&
        !isKeptOut(waiter, steadyTime(event)),
    );
    if (passed)
      return [`Starved: ${event.data.deploymentId} got its locks ahead of ${passed.data.deploymentId}.`];
  }
  return [];
}

/** In steady time, until every replica must know of the release. The clients release every hold in the end. */
function holdsIn(log: readonly LogEntry[]) {
  const endedAt = new Map<string | undefined, number>();
  const claimed = new Map<string | undefined, LockSet | undefined>();
  const holds: (Interval & { locks: LockSet })[] = [];
  for (const { event } of log) {
    const id = subjectOf(event);
    if (event.type === 'DeploymentClaimed') claimed.set(id, event.data.locks);
    if (ENDINGS[event.type]) endedAt.set(id, steadyTime(event));
    if (event.type === 'HoldReleased')
      holds.push({
        from: endedAt.get(id)!,
        until: steadyTime(event) + CONTROL_LAG_MS,
        locks: claimed.get(id) ?? {},
      });
  }
  return holds;
}
