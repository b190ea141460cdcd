import type { DeploymentOutcome, Explanation } from '../../contract/index.js';
import { isoTime } from '../../domain/time.js';
import { duration, whyOutdated } from '../../wording/index.js';
import type { Replay } from '../engine/replay.js';
import { type FreezeChange, withEnding } from '../freezes.js';
import { isRollback } from '../incident.js';
import type { Lane, Scenario } from './summary.js';

/** Whether a holder's last heartbeat was at most one and a half intervals old. Null if none was due from it. */
export function wasHeartbeating(
  heardAt: number | undefined,
  at: number,
  leaseSeconds: number,
): boolean | null {
  return heardAt === undefined ? null : at - heardAt <= leaseSeconds * 150;
}

export const timeOrNull = (at: number | undefined): string | null => (at === undefined ? null : isoTime(at));

/** `windowEnd` is set where it comes from a recording, which knows nothing of later times. */
export type ExplanationInWindow = Explanation & { readonly windowEnd?: string };

/** Shiplock's answer to one request of a replay. Null where it gave none: on the observed side of a log. */
export function explain(
  replay: Replay,
  lane: Lane,
  scenario: Scenario = 'replayed',
): ExplanationInWindow | null {
  const { answer, status, reason, blocker, freeze, outdated = null } = lane[scenario];
  if (answer === undefined) return null;
  const fate = ({ deploymentId, request, [scenario]: run }: Lane): DeploymentOutcome => ({
    deploymentId,
    version: (run.rollbackTarget ?? request).version ?? null,
    actor: request.actor ?? null,
    status: run.status as DeploymentOutcome['status'],
    reason: run.reason ?? null,
    error: run.error ?? null,
    startedAt: timeOrNull(run.startedAt),
    endedAt: timeOrNull(run.endedAt),
  });
  const inTheWay = replay.lanes[(blocker?.number ?? 0) - 1];
  const lease =
    (scenario === 'replayed' && replay.whatIf.leaseSeconds) || inTheWay?.request.leaseSeconds || 0;
  const { events = [], until = 0 } = replay.recording ?? {};
  const changes = events
    .slice(events.findIndex((event) => event.requestId === lane.requestId) + 1)
    .filter((event): event is FreezeChange => event.environment === null || event.type === 'HoldReleased');
  const { requestId, project, environment } = lane;
  const { version, actor } = fate(lane);
  return {
    requestId,
    at: isoTime(lane.at),
    project,
    environment,
    version,
    actor,
    principal: null,
    status: answer,
    code: status === 'rejected' ? (reason ?? '') : answer === 201 ? 'granted' : 'queued',
    deployment: status === 'rejected' ? null : fate(lane),
    blockedBy: inTheWay
      ? {
          ...fate(inTheWay),
          statusThen: blocker?.status ?? fate(inTheWay).status,
          lastHeartbeatAt: timeOrNull(blocker?.heardAt),
          heartbeating: wasHeartbeating(blocker?.heardAt, lane.at, lease),
        }
      : null,
    outdated,
    freeze: freeze
      ? withEnding(freeze, { project, environment, isRollback: isRollback(lane.request) }, changes, until)
      : null,
    windowEnd: replay.recording && isoTime(until),
  };
}

const MEANINGS: Record<string, string> = {
  granted: 'It got the claim at once.',
  queued: 'It was accepted, and had to wait its turn.',
  publish_in_progress:
    'Another deployment had the environment. Nothing failed; it had to wait and try again.',
  outdated: 'Something newer had come first, so deploying it would have gone backwards.',
  environment_frozen: 'The environment was frozen.',
  queue_full: 'Too many deployments were waiting.',
  slug_taken: 'Another project owns the slug.',
};

/** An explanation as labelled lines of plain text, to paste into a ticket. */
export function describeExplanation(explanation: ExplanationInWindow): string[] {
  const { requestId, at, project, environment, principal, status, code, deployment, blockedBy, freeze } =
    explanation;
  const { outdated, windowEnd } = explanation;
  const then = Date.parse(at);
  const facts: [string, string][] = [
    ['Request', `${requestId}${details(explanation, principal && `token ${principal}`)}`],
    ['Where', `project ${project}, environment ${environment}`],
    ['When', at],
    ['Answer', `${status} ${code}. ${MEANINGS[code] ?? ''}`.trim()],
  ];
  if (outdated) facts.push(['Outdated', whyOutdated(outdated, `deployment ${outdated.deploymentId}`)]);
  if (blockedBy && code === 'outdated') {
    facts.push(['Newer', `deployment ${blockedBy.deploymentId}${details(blockedBy)}`]);
  } else if (blockedBy) {
    const { deploymentId, statusThen, startedAt, lastHeartbeatAt, heartbeating } = blockedBy;
    const age = statusThen === 'running' && startedAt ? ` for ${gap(Date.parse(startedAt), then)}` : '';
    const heard = lastHeartbeatAt && `last heard from ${gap(Date.parse(lastHeartbeatAt), then)} earlier`;
    const silence = `no, it had missed heartbeats: ${heard}, at ${lastHeartbeatAt}`;
    const unstarted = 'none was due: no orchestrator had started it yet';
    facts.push(
      ['In the way', `deployment ${deploymentId}${details(blockedBy)}, ${statusThen}${age}`],
      ['Heartbeating', heartbeating === null ? unstarted : heartbeating ? `yes, ${heard}` : silence],
      ['Block ended', outcome(blockedBy, then, windowEnd)],
    );
  }
  if (freeze)
    facts.push(
      ['In the way', describeFreeze(freeze)],
      ['Block ended', freezeEnding(freeze, then, windowEnd)],
    );
  if (deployment) {
    const { deploymentId, startedAt } = deployment;
    const started = startedAt ? `, started ${later(startedAt, then)}` : '';
    facts.push(['Deployment', deploymentId + started], ['Ended', outcome(deployment, then, windowEnd)]);
  }
  return facts.map(([label, fact]) => `${`${label}:`.padEnd(14)}${fact}`);
}

function details(
  { version, actor }: Pick<DeploymentOutcome, 'version' | 'actor'>,
  more?: string | null,
): string {
  const known = [version && `version ${version}`, actor && `by ${actor}`, more].filter(Boolean);
  return known.length > 0 ? ` (${known.join(', ')})` : '';
}

const gap = (from: number, until: number): string => duration(Math.max(0, until - from));
const later = (time: string, then: number): string =>
  `${time}, ${gap(then, Date.parse(time))} after the request`;

type EndedFreeze = NonNullable<Explanation['freeze']>;

function describeFreeze({ name, by, reason, recovery }: EndedFreeze): string {
  return `${recovery ? 'the pause after a recovery' : `freeze ${name}, set by ${by}`}: ${reason}`;
}

function freezeEnding(
  { until, endedAt, liftedBy, recovery }: EndedFreeze,
  then: number,
  windowEnd?: string,
): string {
  if (endedAt)
    return `${later(endedAt, then)}: ${liftedBy ? `${liftedBy} ${recovery ? 'ended' : 'lifted'} it` : 'it ran out'}`;
  if (windowEnd)
    return `not within this window, which ends at ${windowEnd}${until ? `: it was to last until ${until}` : ''}`;
  return `not yet${until ? `: it lasts until ${until}` : ''}`;
}

const ABANDONMENTS: Record<string, string> = {
  silent: 'it was abandoned, having been silent for its whole lease',
  never_started: 'it was abandoned, since no orchestrator started it',
  forced: 'it was force-released',
};

function outcome(
  { status, reason, error, endedAt }: DeploymentOutcome,
  then: number,
  windowEnd?: string,
): string {
  if (endedAt === null)
    return windowEnd
      ? `not within this window: it was ${status} when the window ends, at ${windowEnd}`
      : `not yet: it is still ${status}`;
  const verb = status === 'succeeded' || status === 'failed' ? status : `was ${status}`;
  const why = status === 'failed' ? error : status === 'succeeded' ? null : reason;
  const how = (status === 'abandoned' && ABANDONMENTS[reason ?? '']) || `it ${verb}${why ? ` (${why})` : ''}`;
  return `${later(endedAt, then)}: ${how}`;
}
