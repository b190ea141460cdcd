import type { EventData, PolicyDenial, PolicyRef } from '../contract/index.js';
import { denialText } from './policies/denial.js';

type DueType =
  | 'DeploymentAbandoned'
  | 'StartPostponed'
  | 'DeploymentCancelled'
  | 'CancellationRequested'
  | 'DeploymentSuperseded'
  | 'ApprovalRequested'
  | 'DeploymentApproved'
  | 'DeploymentClaimed';

/** An event that a rule calls for, before it has a time and a principal. */
export type DueEvent = { [Type in DueType]: { type: Type; data: EventData<Type> } }[DueType];

export function outdatedBy(supersededBy: string, { id }: { readonly id: string }): DueEvent {
  return { type: 'DeploymentSuperseded', data: { deploymentId: id, reason: 'outdated', supersededBy } };
}

export function cancelledBy(
  denial: PolicyDenial,
  { id }: { readonly id: string },
  policies?: PolicyRef[],
): DueEvent {
  return {
    type: 'DeploymentCancelled',
    data: { deploymentId: id, reason: denialText(denial), denial, policies },
  };
}
