import type { DeploymentState } from '../deployment.js';
import type { EnvironmentEvent, EventOf } from '../events.js';
import { steadyTime } from '../steady-time.js';
import { APPROVAL_HOURS, evolveApproval } from './approval.js';

const DENIALS_KEPT = 10;

type Changes = Partial<DeploymentState>;

/** What an event adds to a deployment because of policies. Nothing, where no policy applies. */
export function policyChangesBy(event: EnvironmentEvent, deployment: DeploymentState): Changes | undefined {
  const { approval, internal } = deployment;
  if (event.type === 'DeploymentClaimed' || event.type === 'DeploymentStarted')
    return termsOf(event, deployment);
  if (event.type === 'ApprovalRequested') {
    const { approvalDueAt = steadyTime(event) + 3_600_000 * APPROVAL_HOURS } = internal;
    return {
      approval: evolveApproval(approval, event),
      waitingFor: 'approval',
      internal: { ...internal, approvalDueAt },
    };
  }
  if (event.type === 'ApprovalGiven' || event.type === 'ApprovalDeclined')
    return { approval: evolveApproval(approval, event) };
  if (event.type === 'DeploymentApproved')
    return { approval: evolveApproval(approval, event), waitingFor: 'turn' };
  if (event.type === 'ActionDenied') {
    const latest = { action: event.data.action, principal: event.principal };
    return { internal: { ...internal, denied: [...(internal.denied ?? []), latest].slice(-DENIALS_KEPT) } };
  }
  if (event.type !== 'DeploymentCancelled' || !event.data.denial) return undefined;
  return {
    denial: event.data.denial,
    policies: event.data.policies ?? deployment.policies,
    // Only time cancels for a policy what is still pending. A decline has an event of its own before this.
    approval: approval?.state === 'pending' ? { ...approval, state: 'expired' } : approval,
  };
}

function termsOf(
  { data }: EventOf<'DeploymentClaimed' | 'DeploymentStarted'>,
  deployment: DeploymentState,
): Changes | undefined {
  const { policies } = data;
  if (!policies && !deployment.policies) return undefined;
  const { internal } = deployment;
  const holdOnAbandon = data.holdOnAbandon ?? internal.byPolicy?.holdOnAbandon;
  const holdOnFailure = data.holdOnFailure ?? internal.byPolicy?.holdOnFailure;
  if (!holdOnAbandon && !holdOnFailure) return { policies };
  return {
    policies,
    holdOnAbandon: holdOnAbandon ?? deployment.holdOnAbandon,
    holdOnFailure: holdOnFailure ?? deployment.holdOnFailure,
    internal: { ...internal, byPolicy: { holdOnAbandon, holdOnFailure } },
  };
}
