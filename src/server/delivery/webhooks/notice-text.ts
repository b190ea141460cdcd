import type { AuditItem, Deployment, LockEventType, PolicyDenial } from '../../../contract/index.js';
import {
  attributionOf,
  capitalized,
  count,
  nounFor,
  theLocks,
  WAITS,
  who,
  whyEnded,
  whyOutdated,
  whyRejected,
} from '../../../wording/index.js';
import { REPEAT_LOST_CHANGES } from '../../../wording/recovery.js';
import { quote } from './slack-markup.js';

const LOCK_STEPS: Record<LockEventType, string> = {
  LocksRequested: 'asked for',
  LocksGranted: 'was granted',
  LocksWithdrawn: 'stopped waiting for',
  LocksKept: 'is on hold, and keeps',
  LocksReleased: 'released',
};

const because = (text: string | undefined): string => (text ? `: ${quote(text)}` : '');

/** One line for a chat channel. It calls nothing a failure but a deployment that failed. */
export function noticeText(event: AuditItem, deployment: Deployment | null): string {
  const { rollbackReason, override } = deployment ?? {};
  return [
    whatHappened(event, deployment),
    rollbackReason && `The reason for the rollback${because(rollbackReason)}.`,
    override &&
      event.type !== 'PolicyOverridden' &&
      `It was requested with an admin's override${because(override)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function whatHappened(event: AuditItem, deployment: Deployment | null): string {
  const place = [event.project, event.environment].flatMap((name) => (name ? quote(name) : [])).join(' in ');
  // The item's actor can be whoever stopped or replaced the deployment.
  const requester = deployment ?? attributionOf(event);
  const namesRequester = requester.actor || deployment?.approval || deployment?.override;
  const by = namesRequester ? ` by ${who(requester, quote)}` : '';
  const version = deployment?.version
    ? `${deployment.rollbackTo ? ' to' : ''} ${quote(deployment.version)}`
    : '';
  const subject = `${deployment ? capitalized(nounFor(deployment)) : 'Publish'}${version} of ${place}${by}`;
  const principal = quote(event.principal);

  switch (event.type) {
    case 'PublishRequested':
      return `A publish of ${place} was requested${by}.`;
    case 'PublishRejected':
      return `${subject} was not started: ${rejection(event)}.`;
    case 'DeploymentQueued':
      return `${subject} is ${WAITS.turn}.`;
    case 'ApprovalRequested':
      return `${subject} ${approvalWanted(event, deployment)}.`;
    case 'ApprovalGiven':
      return `${subject} got the approval of ${quote(event.data.person)}${because(event.data.reason)}.`;
    case 'ApprovalDeclined':
      return `${subject} was declined by ${quote(event.data.person)}${because(event.data.reason)}.`;
    case 'DeploymentApproved':
      return `${subject} needs no more approvals.`;
    case 'PolicyOverridden':
      return `${subject} skips ${event.data.passed.map(policyRule).join(' and ')}, by an admin's override${because(event.data.reason)}.`;
    case 'ActionDenied':
      return `${subject}: the policy ${quote(event.data.denial.policy)} did not let ${principal} ${event.data.action} it.`;
    case 'DeploymentClaimed':
      return `${subject} ${event.data.runBy === 'caller' ? 'has started' : `is ${WAITS.worker}`}.`;
    case 'StartPostponed':
      return `${subject} is still ${WAITS.busyWorker}.`;
    case 'DeploymentStarted':
      return `${subject} has started on ${quote(event.data.holder)}.`;
    case 'DeploymentHeartbeat':
      return `${subject} was heard from.`;
    case 'DeploymentSucceeded':
      return `${subject} succeeded.`;
    case 'DeploymentFailed':
      return `${subject} failed${because(event.data.error)}.`;
    case 'DeploymentAbandoned':
      return `${subject} ${abandonment(event, deployment)}.`;
    case 'CancellationRequested':
      return `${subject} was asked to stop${because(event.data.reason)}.`;
    case 'DeploymentCancelled':
      return `${subject} was cancelled${because(event.data.reason ?? deployment?.reason ?? undefined)}${afterInterruption(deployment)}.`;
    case 'DeploymentSuperseded':
      return `${subject} gave way to a newer request.`;
    case 'LateResultReported':
      return `${subject} reported ${quote(event.data.outcome)} after it had lost its claim. Check what is live.`;
    case 'HoldReleased':
      return `${principal} released the hold on ${place}${because(event.data.note)}.`;
    case 'ProjectErased':
      return `${principal} erased ${place}${because(event.data.reason)}.`;
    case 'SlugReserved':
      return `${place} reserved the slug ${quote(event.data.slug)}.`;
    case 'SlugRetired':
      return `${place} stopped using the slug ${quote(event.data.slug)}.`;
    case 'SlugReleased':
      return `${place} released the slug ${quote(event.data.slug)}.`;
    case 'LocksRequested':
    case 'LocksGranted':
    case 'LocksWithdrawn':
    case 'LocksKept':
    case 'LocksReleased': {
      const { environment, locks } = event.data;
      return `${place} in ${quote(environment)} ${LOCK_STEPS[event.type]} ${theLocks(locks, quote)}.`;
    }
    case 'LockTicketRetired':
      return `${place} in ${quote(event.data.environment)} did not use the locks that it was granted.`;
    case 'FreezeSet': {
      const { name, project, environment, reason, allowRollbacks } = event.data;
      const exception = allowRollbacks ? ', except for rollbacks' : '';
      return `${principal} set the freeze ${quote(name)} on ${quote(project)} in ${quote(environment)}${exception}${because(reason)}.`;
    }
    case 'FreezeLifted':
      return `${principal} lifted the freeze ${quote(event.data.name)}.`;
    case 'PolicySet':
      return `${principal} set the policy ${quote(event.data.name)} on ${quote(event.data.project)} in ${quote(event.data.environment)}.`;
    case 'PolicyRemoved':
      return `${principal} removed the policy ${quote(event.data.name)}.`;
    case 'TokenCreated':
      return `${principal} created the ${event.data.role} token ${quote(event.data.name)}.`;
    case 'RecoveryStarted':
      return `Shiplock's store may have lost history${because(event.data.detail)}. Deploys pause for at least ${event.data.pauseSeconds} s. Check what is live. ${REPEAT_LOST_CHANGES}`;
    case 'RecoveryPauseExtended':
      return `The recovery pauses ${quote(event.data.project)} in ${quote(event.data.environment)} for ${event.data.pauseSeconds} s, since a forgotten deploy there had that lease.`;
    case 'RecoveryPauseEnded':
      return `${principal} ended the recovery's pause for ${quote(event.data.project)} in ${quote(event.data.environment)}${because(event.data.reason)}.`;
    case 'TokenRotated':
      return `${principal} rotated the token ${quote(event.data.name)}.`;
    case 'TokenRevoked':
      return `${principal} revoked the token ${quote(event.data.name)}${event.data.onlyFor ? ` for ${quote(event.data.onlyFor)}` : ''}.`;
  }
}

function policyRule({ policy, rule }: Pick<PolicyDenial, 'policy' | 'rule'>): string {
  return `the rule ${quote(rule)} of the policy ${quote(policy)}`;
}

/** A message can be late, and must not call approvers to a request that is settled. */
function approvalWanted(
  { data: { needs } }: AuditItem<'ApprovalRequested'>,
  deployment: Deployment | null,
): string {
  const wanted = needs.map(({ policy, count: amount, from }) => {
    const approvers = from ? from.map(quote).join(' or ') : 'anyone else who may deploy there';
    return `${count(amount, 'approval')} from ${approvers} (policy ${quote(policy)})`;
  });
  const isSettled = deployment && (deployment.endedAt || deployment.approval?.state === 'approved');
  return isSettled
    ? `needed ${wanted.join(', and ')}. It does not wait for that any more`
    : `waits for ${wanted.join(', and ')}`;
}

function rejection({ data: { code, outdated, denial, lock } }: AuditItem<'PublishRejected'>): string {
  if (lock) return `the lock ${quote(lock)} was busy`;
  if (denial) return `it does not meet ${policyRule(denial)}`;
  return outdated ? whyOutdated(outdated, `deployment ${outdated.deploymentId}`, quote) : whyRejected(code);
}

/** "Cancelled" and "released" sound as if nothing had happened, which is true only before the start. */
function afterInterruption(deployment: Deployment | null): string {
  if (!deployment?.startedAt) return '';
  return deployment.kind === 'task'
    ? '. It may have been applied in part'
    : '. It had started, so what is live is uncertain';
}

function abandonment(event: AuditItem<'DeploymentAbandoned'>, deployment: Deployment | null): string {
  const { reason, note } = event.data;
  if (reason === 'forced')
    return `was force-released by ${quote(event.principal)}${because(note)}${afterInterruption(deployment)}`;
  if (deployment?.claimedAt === null)
    return 'left the queue: its caller went silent while waiting. Nothing was deployed';
  const effect = reason === 'never_started' ? 'Nothing was deployed' : 'It may have been applied in part';
  return `was abandoned: ${whyEnded({ reason })}. ${effect}`;
}
