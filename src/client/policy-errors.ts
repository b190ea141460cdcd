import type { Deployment } from '../contract/index.js';
import { PolicyDeniedError, ShiplockError } from './errors.js';

/** A request waited for approval and did not get it. Its work was not run. */
export class ApprovalError extends ShiplockError {
  declare readonly code: 'approval_declined' | 'approval_expired';

  /** `deployment.approval` says who declined it and why, or which approvals it lacked. */
  constructor(readonly deployment: Deployment) {
    const { person, reason } = deployment.approval?.declinedBy ?? {};
    const ending = person
      ? `was declined by ${person}${reason ? `: ${reason}` : '.'}`
      : 'was not approved in time.';
    super(person ? 'approval_declined' : 'approval_expired', `Deployment ${deployment.id} ${ending}`);
  }
}

/** The error for a deployment that a policy or an approver ended while it waited. */
export function refusalOf(deployment: Deployment): ApprovalError | PolicyDeniedError | undefined {
  const { approval, denial } = deployment;
  if (approval?.state === 'declined' || approval?.state === 'expired') return new ApprovalError(deployment);
  return denial && new PolicyDeniedError(denial, { deployment });
}
