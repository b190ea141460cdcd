import { environmentKey } from '../../src/collections/environment-key.js';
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
  /** Each counts until every replica must know of its release. */
  const kept = new Map<number, { ticket: LockEvent; until: number }>();
  let pausedUntil = -Infinity;

  const isKeptOut = (waiter: LockEvent, now: number) => {
    // A hold also has any lock that a policy gives it later, with no ticket to show for that.
    const mayMeetHold =
      Object.keys(waiter.data.locks).some((name) => !LASTING_LOCKS.includes(name)) &&
      holds.some(({ from, until }) => from <= now && now <= until);
    return (
      now < pausedUntil ||
      mayMeetHold ||
      [...kept.values()].some(({ ticket, until }) => now <= until && areRivals(ticket, waiter))
    );
  };

  for (const { event } of log) {
    if (event.type === 'RecoveryStarted')
      pausedUntil = steadyTime(event) + 1000 * longestLeaseSeconds + CONTROL_LAG_MS;
    if (event.type === 'LocksRequested') waiting.set(event.data.ticket, event);
    if (event.type === 'LocksWithdrawn') waiting.delete(event.data.ticket);
    if (event.type === 'LocksKept') kept.set(event.data.ticket, { ticket: event, until: Infinity });
    if (event.type === 'LocksReleased' && kept.has(event.data.ticket))
      kept.get(event.data.ticket)!.until = steadyTime(event) + CONTROL_LAG_MS;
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

/** In steady time, until every replica must know of the release. */
function holdsIn(log: readonly LogEntry[]): Interval[] {
  const endings = new Map(
    log.flatMap(({ event }) => (ENDINGS[event.type] ? [[subjectOf(event), steadyTime(event)]] : [])),
  );
  return log.flatMap(({ event }) =>
    event.type === 'HoldReleased'
      ? { from: endings.get(event.data.deploymentId)!, until: steadyTime(event) + CONTROL_LAG_MS }
      : [],
  );
}
