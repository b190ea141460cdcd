import type { Conditions } from './conditions.js';
import { type DeploymentState, heartbeatSeconds } from './deployment.js';
import { type DueEvent, outdatedBy } from './due-event.js';
import { emptyEnvironment, type EnvironmentForRules } from './environment.js';
import { type ClockShift } from './events.js';
import { grantFor } from './grant.js';
import type { EnvironmentLookup } from './policies/applicant.js';
import { isAwaitingApproval } from './policies/approval.js';
import { settleApprovals } from './policies/settle-approvals.js';
import { mayHaveRunUnrecorded } from './recovery.js';
import { shifted } from './steady-time.js';
import { readyAt, readyWaiter, waitingSince } from './waiting.js';

const MIN_GRACE_MS = 5_000;
export const MAX_GRACE_MS = 60_000;

/** When silence ends a deployment. A deadline set before an outage ended lasts until the holder can be heard again. */
export function silenceDeadline(
  deployment: DeploymentState,
  clock: Pick<Conditions, 'resumedAt' | 'clockShiftMs'>,
): number {
  if (deployment.expiresAt === null) return Infinity;
  const { resumedAt } = clock;
  const expiresAt = shifted(deployment.expiresAt, deployment.internal.shifts?.expiresAt, clock);
  const setAt = expiresAt - 1000 * allowedSilenceSeconds(deployment);
  if (expiresAt >= resumedAt + MAX_GRACE_MS || setAt > resumedAt) return expiresAt;
  const graceMs = Math.min(Math.max(2000 * heartbeatSeconds(deployment), MIN_GRACE_MS), MAX_GRACE_MS);
  return Math.max(expiresAt, resumedAt + graceMs);
}

function allowedSilenceSeconds({ status, startTimeoutSeconds, leaseSeconds }: DeploymentState): number {
  return status === 'claimed' ? (startTimeoutSeconds ?? leaseSeconds) : leaseSeconds;
}

function runDeadline(
  { maxRunSeconds, startedAt, cancelRequested, internal }: DeploymentState,
  clock: ClockShift,
): number {
  if (maxRunSeconds === null || startedAt === null || cancelRequested) return Infinity;
  return shifted(startedAt, internal.shifts?.startedAt, clock) + maxRunSeconds * 1000;
}

/**
 * The next event that no command causes, if one is due. The deployment `spared` is never expired: its holder is
 * speaking. Waiters that must leave go first, so that none of them is handed the claim. Without `environmentOf` it still
 * tells whether something is due, but may give a claim where an `after` rule would cancel.
 */
export function dueEvent(
  environment: EnvironmentForRules,
  conditions: Conditions,
  spared?: string,
  environmentOf?: EnvironmentLookup,
): DueEvent | undefined {
  return (
    cancelAfterRecovery(environment, conditions) ??
    endSilence(environment, conditions, spared) ??
    supersedeForRollback(environment) ??
    settleApprovals(environment, conditions) ??
    (environment.holder
      ? stopOverrun(environment.holder, conditions)
      : moveQueue(environment, conditions, environmentOf))
  );
}

function firstOf(
  { queue, holder }: EnvironmentForRules,
  matches: (deployment: DeploymentState) => boolean,
): DeploymentState | undefined {
  return queue.find(matches) ?? (holder && matches(holder) ? holder : undefined);
}

function cancelAfterRecovery(
  environment: EnvironmentForRules,
  { recovery }: Conditions,
): DueEvent | undefined {
  const doubtful =
    recovery && firstOf(environment, (deployment) => mayHaveRunUnrecorded(deployment, recovery));
  if (!doubtful) return undefined;
  const reason =
    'The store may have lost history, so this may have run already. Check the target before you ask again.';
  return { type: 'DeploymentCancelled', data: { deploymentId: doubtful.id, reason } };
}

function endSilence(
  environment: EnvironmentForRules,
  conditions: Conditions,
  spared: string | undefined,
): DueEvent | undefined {
  const silent = firstOf(
    environment,
    (deployment) => deployment.id !== spared && silenceDeadline(deployment, conditions) <= conditions.now,
  );
  if (!silent) return undefined;
  const deploymentId = silent.id;
  if (silent.status !== 'claimed')
    return { type: 'DeploymentAbandoned', data: { deploymentId, reason: 'silent' } };
  return !silent.internal.hasOwnStartTimeout && conditions.workersFor?.(environment) === 'busy'
    ? { type: 'StartPostponed', data: { deploymentId } }
    : { type: 'DeploymentAbandoned', data: { deploymentId, reason: 'never_started' } };
}

function supersedeForRollback({ superseding, queue }: EnvironmentForRules): DueEvent | undefined {
  const waiter = superseding && queue.find(({ id }) => superseding.waiterIds.includes(id));
  return waiter ? outdatedBy(superseding.rollbackId, waiter) : undefined;
}

function stopOverrun(holder: DeploymentState, conditions: Conditions): DueEvent | undefined {
  if (runDeadline(holder, conditions) > conditions.now) return undefined;
  const reason = `It ran longer than its limit of ${holder.maxRunSeconds} s.`;
  return { type: 'CancellationRequested', data: { deploymentId: holder.id, reason } };
}

function moveQueue(
  environment: EnvironmentForRules,
  conditions: Conditions,
  environmentOf: EnvironmentLookup = (name) =>
    name === environment.name ? environment : emptyEnvironment(environment.project, name),
): DueEvent | undefined {
  const next = readyWaiter(environment, conditions);
  const due = next && grantFor(next, environment, conditions, environmentOf);
  // Only `settleLocks` can give a claim that needs locks.
  return due?.type === 'DeploymentClaimed' && due.data.locks ? undefined : due;
}

/**
 * The earliest steady time at which `dueEvent` can have something, or null for never. It knows nothing of outages or named
 * freezes, which only postpone: from this time on, ask `dueEvent`. A recovery makes things due at once. While
 * a request awaits approval it gives a past time, since a change of policies can end that wait at any moment.
 */
export function nextDueAt({ holder, queue }: EnvironmentForRules): number | null {
  const steady = { resumedAt: 0, clockShiftMs: 0 };
  let dueAt = holder ? Math.min(silenceDeadline(holder, steady), runDeadline(holder, steady)) : Infinity;
  for (const [place, waiter] of queue.entries()) {
    dueAt = Math.min(dueAt, silenceDeadline(waiter, steady));
    if (isAwaitingApproval(waiter)) dueAt = Math.min(dueAt, waitingSince(waiter, steady));
    else if (!holder && (place === 0 || waiter.override !== null))
      dueAt = Math.min(dueAt, readyAt(waiter, steady));
  }
  return dueAt === Infinity ? null : dueAt;
}
