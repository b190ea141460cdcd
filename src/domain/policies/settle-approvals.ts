import type { ApprovalNeed } from '../../contract/index.js';
import type { Conditions } from '../conditions.js';
import type { DeploymentState } from '../deployment.js';
import { cancelledBy, type DueEvent, outdatedBy } from '../due-event.js';
import type { EnvironmentForRules } from '../environment.js';
import { steadyNow } from '../steady-time.js';
import { approvalNeeds } from './applicant.js';
import { APPROVAL_HOURS, isAwaitingApproval, missingApprovals } from './approval.js';
import { policiesFor } from './policy-set.js';

/** The steady time at which a request that is still unapproved is cancelled. */
export function approvalDeadline(deployment: DeploymentState): number {
  return (isAwaitingApproval(deployment) && deployment.internal.approvalDueAt) || Infinity;
}

/** What a waiter needs under today's policies. */
export function presentNeeds(
  waiter: DeploymentState,
  environment: EnvironmentForRules,
  { policies }: Conditions,
): readonly ApprovalNeed[] {
  const stated = waiter.approval?.needs ?? [];
  // This replica may not have heard yet of a policy that another has applied. It must not take that for a removal.
  if (stated.some(({ revision }) => revision > (policies?.revision ?? 0)))
    return stated.map(({ missing, ...need }) => need);
  return approvalNeeds(waiter, policiesFor(policies, waiter), environment);
}

const termsOf = (needs: readonly ApprovalNeed[]): string =>
  JSON.stringify(needs.map(({ policy, count, from }) => [policy, count, from]));

/** The next thing that is due for a request that needed approval. */
export function settleApprovals(
  environment: EnvironmentForRules,
  conditions: Conditions,
): DueEvent | undefined {
  const { queue, overtaker } = environment;
  for (const waiter of queue) {
    const { id: deploymentId, approval, internal } = waiter;
    if (!approval) continue;
    if (overtaker && overtaker.approvalsBefore > (internal.approvalsBefore ?? 0))
      return outdatedBy(overtaker.id, waiter);
    if (approval.state !== 'pending') continue;

    if (approvalDeadline(waiter) <= steadyNow(conditions)) {
      const policy = approval.needs.find(({ missing }) => missing > 0)?.policy ?? '';
      const detail = `It was not approved within ${APPROVAL_HOURS} hours. Ask again if it is still wanted.`;
      return cancelledBy({ policy, rule: 'approvals', detail }, waiter);
    }
    const needs = [...presentNeeds(waiter, environment, conditions)];
    if (needs.every((need) => missingApprovals(need, approval.approvedBy) === 0))
      return { type: 'DeploymentApproved', data: { deploymentId, needs } };
    if (termsOf(needs) !== termsOf(approval.needs))
      return { type: 'ApprovalRequested', data: { deploymentId, needs } };
  }
  return undefined;
}
