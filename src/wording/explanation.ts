import type { DeploymentOutcome, Explanation } from '../contract/index.js';
import { statusPhrase, whyEnded } from './deployments.js';
import { listLocks } from './locks.js';
import { logsCommand, NO_LOG } from './logs.js';
import { missingApprovals, reviewer, whyDenied } from './policies.js';
import { duration } from './quantities.js';
import { whyOutdated, whyRejected } from './rejections.js';
import { sentence } from './text.js';
import { type Attribution, who } from './who.js';

/** `windowEnd` is set where it comes from a recording, which knows nothing of later times. */
export type ExplanationInWindow = Explanation & { readonly windowEnd?: string };

function meaningOf({ code, approval, busyLock }: Explanation): string {
  if (code === 'granted') return 'It got the claim at once.';
  if (code === 'queued') {
    const awaited = [approval && 'for approval', busyLock && `for the lock ${busyLock}`].filter(Boolean);
    return `It was accepted, and had to wait ${awaited.join(', and then ') || 'its turn'}.`;
  }
  if (busyLock) return `The lock ${busyLock} was in use. Nothing failed; it had to wait and try again.`;
  const comfort = code === 'publish_in_progress' ? ' Nothing failed; it had to wait and try again.' : '';
  return sentence(whyRejected(code)) + comfort;
}

/** An explanation as labelled lines of plain text, to paste into a ticket. */
export function describeExplanation(explanation: ExplanationInWindow): string[] {
  return Object.entries(explanationFacts(explanation)).map(
    ([label, fact]) => `${`${label}:`.padEnd(14)}${fact}`,
  );
}

export function explanationFacts(explanation: ExplanationInWindow): Record<string, string> {
  const { requestId, at, project, environment, status, code, deployment, blockedBy, freeze } = explanation;
  const { outdated, deniedAction, windowEnd } = explanation;
  const then = Date.parse(at);
  const facts: Record<string, string> = {
    ...(deniedAction && {
      'Not allowed': `${deniedAction.requestId}, in which ${deniedAction.principal} tried to ${deniedAction.action} this deployment: ${whyDenied(deniedAction.denial)}`,
    }),
    Request: `${requestId}${details(explanation)}`,
    Where: `project ${project}, environment ${environment}`,
    When: at,
    Answer: `${status} ${code}. ${meaningOf(explanation)}`,
    ...policyFacts(explanation, then),
  };
  if (outdated) facts.Outdated = whyOutdated(outdated, `deployment ${outdated.deploymentId}`);
  if (blockedBy && code === 'outdated') {
    facts.Newer = `deployment ${blockedBy.deploymentId}${details(blockedBy)}`;
  } else if (blockedBy) {
    const { deploymentId, statusThen, startedAt, lastHeartbeatAt, heartbeating } = blockedBy;
    const age = statusThen === 'running' && startedAt ? ` for ${gap(Date.parse(startedAt), then)}` : '';
    const heard = lastHeartbeatAt && `last heard from ${gap(Date.parse(lastHeartbeatAt), then)} earlier`;
    const silence = `no, it had missed heartbeats: ${heard}, at ${lastHeartbeatAt}`;
    const unstarted = 'none was due: no orchestrator had started it yet';
    const elsewhere = blockedBy.project ? ` of ${blockedBy.project} (${blockedBy.environment})` : '';
    const state = elsewhere ? '' : `, ${statusThen}${age}`;
    facts['In the way'] = `deployment ${deploymentId}${elsewhere}${details(blockedBy)}${state}`;
    if (!elsewhere)
      facts.Heartbeating = heartbeating === null ? unstarted : heartbeating ? `yes, ${heard}` : silence;
    // A hold keeps a lock beyond the end of its deployment.
    const hold = elsewhere && blockedBy.hold;
    facts['Block ended'] = hold
      ? `it ${statusPhrase(blockedBy)} and left a hold, which ${holdEnding(hold, then)}`
      : outcome(blockedBy, then, windowEnd);
  } else if (freeze) {
    const { name, by, reason, recovery } = freeze;
    facts['In the way'] =
      `${recovery ? 'the pause after a recovery' : `freeze ${name}, set by ${by}`}: ${reason}`;
    facts['Block ended'] = freezeEnding(freeze, then, windowEnd);
  }
  if (deployment) {
    const { deploymentId, startedAt } = deployment;
    facts.Deployment = deploymentId + (startedAt ? `, started ${later(startedAt, then)}` : '');
    facts.Ended = outcome(deployment, then, windowEnd);
    if (deployment.hold) facts.Hold = `it left a hold, which ${holdEnding(deployment.hold, then)}`;
    if (deployment.progress) facts.Progress = deployment.progress;
    if (deployment.hasLog !== undefined)
      facts.Output = deployment.hasLog ? logsCommand({ project, id: deploymentId }) : NO_LOG;
  }
  return facts;
}

function policyFacts(explanation: Explanation, then: number): Record<string, string> {
  const { policies, promotedFrom, denial, overridden, approval, locks } = explanation;
  const reviews = [
    ...(approval?.approvedBy ?? []).map((review) => ({ verb: 'approved', review })),
    ...(approval?.declinedBy ? [{ verb: 'declined', review: approval.declinedBy }] : []),
  ].map(({ verb, review }) => `${verb} by ${reviewer(review)} at ${later(review.at, then)}`);
  const missing = approval && missingApprovals(approval);
  const facts = {
    Promoted: promotedFrom && `from ${promotedFrom.environment}, deployment ${promotedFrom.deploymentId}`,
    Policies: policies?.map(({ name, revision }) => `${name} (revision ${revision})`).join(', '),
    Refused: denial && !approval?.declinedBy && whyDenied(denial),
    Overridden: overridden?.map(({ policy, rule }) => `rule ${rule} of policy ${policy}`).join(', '),
    Approval:
      approval && [...reviews, ...(missing && !approval.declinedBy ? [`lacking ${missing}`] : [])].join('; '),
    Locks: locks && listLocks(locks),
  };
  return Object.fromEntries(
    Object.entries(facts).filter((fact): fact is [string, string] => Boolean(fact[1])),
  );
}

function details(request: Attribution & Pick<DeploymentOutcome, 'version'>): string {
  const { version, actor, principal, verified } = request;
  const known = [
    version && `version ${version}`,
    actor && `by ${who(request)}`,
    // An unverified actor comes with its token already.
    principal && (!actor || verified?.actor) && `token ${principal}`,
  ].filter(Boolean);
  return known.length > 0 ? ` (${known.join(', ')})` : '';
}

const gap = (from: number, until: number): string => duration(Math.max(0, until - from));
const later = (time: string, then: number): string =>
  `${time}, ${gap(then, Date.parse(time))} after the request`;

function holdEnding(
  { releasedAt, releasedBy }: NonNullable<DeploymentOutcome['hold']>,
  then: number,
): string {
  return releasedAt ? `${releasedBy} released at ${later(releasedAt, then)}` : 'has not been released yet';
}

function freezeEnding(
  { until, endedAt, liftedBy, recovery }: NonNullable<Explanation['freeze']>,
  then: number,
  windowEnd?: string,
): string {
  if (endedAt)
    return `${later(endedAt, then)}: ${liftedBy ? `${liftedBy} ${recovery ? 'ended' : 'lifted'} it` : 'it ran out'}`;
  if (windowEnd)
    return `not within this window, which ends at ${windowEnd}${until ? `: it was to last until ${until}` : ''}`;
  return `not yet${until ? `: it lasts until ${until}` : ''}`;
}

function outcome(deployment: DeploymentOutcome, then: number, windowEnd?: string): string {
  const { status, reason, error, endedAt } = deployment;
  if (endedAt === null)
    return windowEnd
      ? `not within this window: it was ${status} when the window ends, at ${windowEnd}`
      : `not yet: it is still ${status}`;
  let why = status === 'failed' ? error : status === 'cancelled' ? reason : null;
  if (status === 'abandoned' || status === 'superseded') why = whyEnded(deployment);
  if (status === 'abandoned' && reason === 'forced') return `${later(endedAt, then)}: ${why}`;
  return `${later(endedAt, then)}: it ${statusPhrase(deployment)}${why ? ` (${why})` : ''}`;
}
