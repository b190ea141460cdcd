import type { Conditions } from './conditions.js';
import { type DeploymentState, hasEnded, isPlainDeploy } from './deployment.js';
import { type DueEvent, outdatedBy } from './due-event.js';
import type { EnvironmentForRules } from './environment.js';
import { activeFreezes } from './freezes.js';
import { grantFor } from './grant.js';
import { findOutdated } from './order.js';
import type { Applicant, EnvironmentLookup } from './policies/applicant.js';
import { isAwaitingApproval } from './policies/approval.js';
import { isHeldBack } from './waiting.js';

/* What a request does to those before it, by its `onConflict` and its kind. */

function wantsLatest({ onConflict }: Applicant): boolean {
  return onConflict === 'latest' || onConflict === 'cancel';
}

/** The waiters that an applicant replaces. Those that await approval and those that do not leave each other alone. */
export function replacedBy(
  applicant: Applicant,
  queue: readonly DeploymentState[],
  needsApproval: boolean,
): readonly DeploymentState[] {
  if (!wantsLatest(applicant) || applicant.kind === 'task' || applicant.rollbackTo !== null) return [];
  const replaceable = queue.filter(
    (waiter) => wantsLatest(waiter) && isPlainDeploy(waiter) && isAwaitingApproval(waiter) === needsApproval,
  );
  if (!needsApproval) return replaceable;
  // A newer pipeline that no one has approved refuses no older one, and is not replaced by it either.
  return replaceable.filter(
    (waiter) => waiter.approval?.approvedBy.length === 0 && !findOutdated([], applicant, [waiter]),
  );
}

/** Ends a deployment that no one is running. One that is running is asked, and keeps its claim until it confirms. */
export function stopEvents(deployment: DeploymentState, reason: string): DueEvent[] {
  if (hasEnded(deployment) || deployment.cancelRequested) return [];
  const type = deployment.status === 'running' ? 'CancellationRequested' : 'DeploymentCancelled';
  return [{ type, data: { deploymentId: deployment.id, reason } }];
}

/** Supersedes the waiters `replaced`, and stops `holder` if the applicant may. */
export function displace(
  { id, onConflict, rollbackTo }: Applicant,
  replaced: readonly DeploymentState[],
  holder: DeploymentState | null,
): DueEvent[] {
  const events = replaced.map((waiter): DueEvent => ({
    type: 'DeploymentSuperseded',
    data: { deploymentId: waiter.id, reason: 'replaced', supersededBy: id },
  }));
  // A task, a destroy or a rollback that is stopped half-way leaves a worse state than either end.
  if (!holder || !isPlainDeploy(holder)) return events;
  if (onConflict === 'cancel')
    return [...events, ...stopEvents(holder, `Deployment ${id} is to replace it.`)];
  // It only waits for a worker. Like any waiting deploy, it must not go live during the incident, or hold up the cure.
  return rollbackTo !== null && holder.status === 'claimed' ? [...events, outdatedBy(id, holder)] : events;
}

/** A request that has just been approved does what it could not do on arrival, but only to earlier requests. */
export function displaceOnApproval(
  approved: DeploymentState,
  environment: EnvironmentForRules,
  conditions: Conditions,
  environmentOf: EnvironmentLookup,
): DueEvent[] {
  // One that cannot go out must not stop one that can.
  const grant = grantFor(approved, environment, conditions, environmentOf);
  if (grant.type !== 'DeploymentClaimed') return [grant];
  if (isHeldBack(approved, activeFreezes(environment, conditions))) return [];

  const isEarlier = ({ id, internal }: DeploymentState): boolean =>
    id !== approved.id && (internal.approvalsBefore ?? 0) <= (approved.internal.approvalsBefore ?? 0);
  const { holder, queue, counters } = environment;
  const replaced = replacedBy(approved, queue.filter(isEarlier), false);
  const outdated = findOutdated(counters, approved, holder ? [holder, ...replaced] : replaced);
  if (outdated) return [outdatedBy(outdated.deploymentId, approved)];
  return displace(approved, replaced, holder && isEarlier(holder) ? holder : null);
}
