import type { EventOf } from '../../domain/index.js';
import { type OpenDeployment, steadyTime } from '../log-state.js';
import { type Approver, namesOf } from './unmet-rules.js';

const APPROVAL_WITHIN_MS = 24 * 3600 * 1000;

/** What is wrong with an approval, given the earlier ones. The rules of each policy decide whether it is enough. */
export function wrongApproval(
  approval: EventOf<'ApprovalGiven'>,
  { id, request, requested }: OpenDeployment,
  earlier: readonly Approver[],
): string | undefined {
  const { person } = approval.data;
  if (!person) return `${id} was approved by ${approval.principal}, which is no person.`;
  const names = new Set([approval.principal, ...namesOf(approval.data)]);
  if ([request.person, requested.event.principal].some((name) => name !== undefined && names.has(name)))
    return `${id} was approved by ${person}, who had asked for it.`;
  if (earlier.some((approver) => namesOf(approver).some((name) => names.has(name))))
    return `${id} was approved twice by ${person}.`;
  const isLate = steadyTime(approval) - steadyTime(requested.event) > APPROVAL_WITHIN_MS;
  return isLate ? `${id} was approved more than 24 hours after it was asked for.` : undefined;
}
