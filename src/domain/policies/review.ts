import type { ApprovalNeed, Deployment, EventData, PolicyDenial } from '../../contract/index.js';
import { type Answer, type Refused, refused, type Review } from '../commands.js';
import type { DecisionBuilder } from '../decision-builder.js';
import { type DeploymentState, hasEnded } from '../deployment.js';
import { type CallerIdentity, isActor, isNameOf, isOwnRequest, type NamedCaller } from '../persons.js';
import { countsFor, isAwaitingApproval } from './approval.js';
import { listed } from './lists.js';

export function hasApproved(caller: CallerIdentity, { approval }: Pick<Deployment, 'approval'>): boolean {
  return approval?.approvedBy.some(({ person }) => isNameOf(caller, person)) ?? false;
}

/** Why a caller may neither approve nor decline a deployment that needs approval. */
export function findReviewerDenial(caller: NamedCaller, deployment: Deployment): PolicyDenial | undefined {
  const { needs = [] } = deployment.approval ?? {};
  const open: ApprovalNeed | undefined = needs.find(({ missing }) => missing > 0) ?? needs[0];
  const others = open?.from ? `Ask one of these: ${listed(open.from)}.` : 'Ask another person.';
  const deny = (detail: string): PolicyDenial => ({ policy: open?.policy ?? '', rule: 'approvals', detail });
  const { person } = caller;
  if (!person)
    return deny("Only a person can approve or decline. Sign in, or use a token that is a person's own.");
  if (isOwnRequest(caller, deployment) || isActor(caller, deployment))
    return deny(`This request is your own, so you can only cancel it. ${others}`);
  if (needs.length > 0 && !needs.some((need) => countsFor(need, { ...caller, person })))
    return deny(`"${person}" is not among those who may approve it. ${others}`);
  return undefined;
}

/** Refuses what the caller wants to do to a deployment. A caller that keeps trying is recorded once. */
export function denyAction(
  decision: DecisionBuilder,
  { id: deploymentId, internal }: DeploymentState,
  action: EventData<'ActionDenied'>['action'],
  denial: PolicyDenial,
): Refused {
  const { principal, caller } = decision.context;
  const isRepeat = internal.denied?.some((each) => each.action === action && each.principal === principal);
  if (!isRepeat) {
    const { person, aliases, teams, verified } = caller ?? {};
    decision.emit('ActionDenied', { deploymentId, action, denial, person, aliases, teams, verified });
  }
  return { ...refused('policy_denied', decision.current(deploymentId)), denial };
}

export function review(decision: DecisionBuilder, command: Review, found: DeploymentState): Answer {
  const { type, deploymentId, reason } = command;
  const { caller = {}, principal } = decision.context;
  if (!found.approval) return refused('no_approval_needed', found);
  // Letting time advance first could grant the claim to the very waiter that is being declined.
  if (type === 'approve' || isAwaitingApproval(found)) decision.advance();
  const deployment = decision.current(deploymentId);

  const isRepeat =
    type === 'approve'
      ? hasApproved(caller, deployment)
      : isNameOf(caller, deployment.approval?.declinedBy?.person);
  // Until it starts, an approver can still decline what has been approved.
  const isOpen =
    type === 'approve' ? isAwaitingApproval(deployment) : !hasEnded(deployment) && !deployment.startedAt;
  if (isRepeat || !isOpen) return { ...decision.accepted(deploymentId), tooLate: !isRepeat };

  const denial = findReviewerDenial({ ...caller, name: principal }, deployment);
  if (denial) return denyAction(decision, deployment, type, denial);

  const { person = '', aliases, teams } = caller;
  const given = { deploymentId, person, aliases, teams, reason };
  if (type === 'approve') {
    decision.emit('ApprovalGiven', given);
  } else {
    const detail = `${person} declined it${reason ? `: ${reason}` : '.'}`;
    const policy = deployment.approval?.needs.find((need) => countsFor(need, given))?.policy ?? '';
    decision.emit('ApprovalDeclined', given);
    decision.emit('DeploymentCancelled', {
      deploymentId,
      reason: detail,
      denial: { policy, rule: 'approvals', detail },
    });
  }
  decision.advance();
  return { ...decision.accepted(deploymentId), tooLate: false };
}
