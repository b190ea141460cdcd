import type { ActiveFreeze, WaitingFor } from '../contract/index.js';
import type { Conditions } from './conditions.js';
import { type DeploymentState, hasEnded } from './deployment.js';
import type { EnvironmentForRules } from './environment.js';
import { type ClockShift } from './events.js';
import { activeFreezes } from './freezes.js';
import type { LockRequest } from './locks/commands.js';
import { namesLocks, requiredLocks } from './locks/required.js';
import { isAwaitingApproval } from './policies/approval.js';
import { shifted, withDeadlinesOn } from './steady-time.js';

/** A request or a waiter, as far as freezes look at it. */
interface Exemptions {
  readonly hasOverride: boolean;
  readonly isRollback: boolean;
}

/** The longest-lasting of `freezes` that holds a request back. */
export function freezeAgainst(
  freezes: readonly ActiveFreeze[],
  { hasOverride, isRollback }: Exemptions,
): ActiveFreeze | undefined {
  return freezes.find(
    ({ recovery, allowRollbacks }) => recovery || !(hasOverride || (isRollback && allowRollbacks)),
  );
}

export function isHeldBack(
  { override, rollbackTo }: DeploymentState,
  freezes: readonly ActiveFreeze[],
): boolean {
  return (
    freezeAgainst(freezes, { hasOverride: override !== null, isRollback: rollbackTo !== null }) !== undefined
  );
}

/** The waiter whose turn is next: the first that awaits no approval and that no freeze holds back. */
export function nextWaiter(
  environment: EnvironmentForRules,
  conditions: Conditions,
): DeploymentState | undefined {
  if (environment.queue.length === 0) return undefined;
  const freezes = activeFreezes(environment, conditions);
  return environment.queue.find((waiter) => !isAwaitingApproval(waiter) && !isHeldBack(waiter, freezes));
}

/** The waiter that nothing in its own environment holds back. */
export function readyWaiter(
  environment: EnvironmentForRules,
  conditions: Conditions,
): DeploymentState | undefined {
  const next = environment.holder ? undefined : nextWaiter(environment, conditions);
  return next && !isDebouncing(next, conditions) ? next : undefined;
}

/** The waiter that lacks nothing but its locks. */
export function lockWaiter(
  environment: EnvironmentForRules,
  conditions: Conditions,
): LockRequest | undefined {
  const ready = namesLocks(conditions.policies) ? readyWaiter(environment, conditions) : undefined;
  const locks = ready && requiredLocks(conditions, ready);
  return locks && { deploymentId: ready.id, locks };
}

function isDebouncing(waiter: DeploymentState, conditions: Conditions): boolean {
  return waiter.notBefore !== null && readyAt(waiter, conditions) > conditions.now;
}

export function waitingSince({ requestedAt, internal }: DeploymentState, clock: ClockShift): number {
  return shifted(internal.waitingSince ?? requestedAt, internal.shifts?.waitingSince, clock);
}

/** When a waiter's debounce is over. */
export function readyAt(waiter: DeploymentState, clock: ClockShift): number {
  const { notBefore, internal } = waiter;
  return notBefore ? shifted(notBefore, internal.shifts?.waitingSince, clock) : waitingSince(waiter, clock);
}

/** Fills in what a deployment waits for, and until when. That depends on the moment, so no event can say it. */
export function withReasonForWaiting(
  deployment: DeploymentState,
  environment: EnvironmentForRules,
  conditions: Conditions,
): DeploymentState {
  if (hasEnded(deployment)) return deployment;
  const shown = withDeadlinesOn(conditions, deployment);
  if (deployment.startedAt !== null) return shown;
  const workers = deployment.runBy === 'orchestrator' ? (conditions.workersFor?.(environment) ?? null) : null;
  const waiter = lockWaiter(environment, conditions);
  if (waiter?.deploymentId === deployment.id)
    return { ...shown, waitingFor: 'lock', locks: waiter.locks, workers };
  return { ...shown, waitingFor: waitingFor(deployment, environment, conditions), workers };
}

export function waitingFor(
  deployment: DeploymentState,
  environment: EnvironmentForRules,
  conditions: Conditions,
): WaitingFor {
  if (deployment.status === 'claimed') return 'worker';
  if (isAwaitingApproval(deployment)) return 'approval';
  if (isHeldBack(deployment, activeFreezes(environment, conditions))) return 'freeze';
  return isDebouncing(deployment, conditions) ? 'debounce' : 'turn';
}
