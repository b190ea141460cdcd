import type { Approval, ApprovalNeed, Deployment, Review } from '../../contract/index.js';
import type { EventOf } from '../events.js';
import { secondsAfter } from '../time.js';
import { isListed } from './lists.js';

export const APPROVAL_HOURS = 24;

/** Such a waiter makes nothing busy, blocks no one and stops nothing. */
export function isAwaitingApproval({ status, approval }: Pick<Deployment, 'status' | 'approval'>): boolean {
  return approval?.state === 'pending' && status === 'queued';
}

export function countsFor(
  { from }: ApprovalNeed,
  { person, aliases = [], teams }: Pick<Review, 'person' | 'aliases' | 'teams'>,
): boolean {
  return from === null || isListed(from, [person, ...aliases], teams);
}

export function missingApprovals(need: ApprovalNeed, approvedBy: readonly Review[] = []): number {
  return Math.max(0, need.count - approvedBy.filter((review) => countsFor(need, review)).length);
}

export type ApprovalEvent = EventOf<
  'ApprovalRequested' | 'ApprovalGiven' | 'ApprovalDeclined' | 'DeploymentApproved'
>;

export function evolveApproval(before: Approval | undefined, event: ApprovalEvent): Approval {
  const approval = before ?? {
    state: 'pending',
    needs: [],
    approvedBy: [],
    declinedBy: null,
    expiresAt: secondsAfter(event.at, 3600 * APPROVAL_HOURS),
  };
  const tally = (needs: readonly ApprovalNeed[], approvedBy: Review[]): Approval => ({
    ...approval,
    needs: needs.map((need) => ({ ...need, missing: missingApprovals(need, approvedBy) })),
    approvedBy,
  });
  switch (event.type) {
    case 'ApprovalRequested':
      return tally(event.data.needs, approval.approvedBy);
    case 'ApprovalGiven':
      return tally(approval.needs, [...approval.approvedBy, reviewOf(event)]);
    case 'ApprovalDeclined':
      return { ...approval, state: 'declined', declinedBy: reviewOf(event) };
    case 'DeploymentApproved':
      return { ...tally(event.data.needs, approval.approvedBy), state: 'approved' };
  }
}

function reviewOf({ data, principal, at }: EventOf<'ApprovalGiven' | 'ApprovalDeclined'>): Review {
  const { deploymentId, ...review } = data;
  return { ...review, principal, at };
}
