import type { DeploymentStatus } from '../contract/index.js';
import { type DeploymentShifts, type DeploymentState, metadataChecksum } from './deployment.js';
import type { ClockShift, EnvironmentEvent, EventOf } from './events.js';
import { policyChangesBy } from './policies/deployment-changes.js';
import { secondsAfter } from './time.js';

/** The deployment that an accepted request makes, before its first event is applied. */
export function newDeployment(
  requested: EventOf<'PublishRequested'>,
  id: string,
  internal: DeploymentState['internal'],
): DeploymentState {
  const request = requested.data;
  const byCaller = request.runBy === 'caller';
  const deployment: DeploymentState = {
    id,
    project: requested.project,
    environment: requested.environment,
    status: 'queued',
    waitingFor: 'turn',
    workers: null,
    revision: 0,
    version: request.version ?? null,
    previousVersion: null,
    actor: request.actor ?? null,
    principal: requested.principal,
    person: request.person,
    teams: request.teams,
    verified: request.verified,
    requestId: requested.requestId,
    source: request.source ?? null,
    runUrl: request.runUrl ?? null,
    slug: request.slug ?? null,
    metadata: request.metadata ?? null,
    kind: request.kind,
    runBy: request.runBy,
    onConflict: request.onConflict,
    sequence: request.sequence ?? null,
    counter: request.counter ?? null,
    override: request.override ?? null,
    rollbackTo: request.rollbackTo ?? null,
    rollbackReason: request.reason ?? null,
    leaseSeconds: request.leaseSeconds,
    startTimeoutSeconds: byCaller ? null : (request.startTimeoutSeconds ?? request.leaseSeconds),
    maxRunSeconds: request.maxRunSeconds ?? null,
    holdOnAbandon: request.holdOnAbandon ?? false,
    holdOnFailure: request.holdOnFailure || undefined,
    policies: request.policies,
    promotedFrom: request.promotedFrom,
    fence: null,
    holder: null,
    progress: null,
    error: null,
    url: null,
    cancelRequested: false,
    reason: null,
    stoppedBy: null,
    supersededBy: null,
    lateResult: null,
    requestedAt: request.arrivedAt,
    notBefore:
      request.debounceSeconds && internal.waitingSince
        ? secondsAfter(internal.waitingSince, request.debounceSeconds)
        : null,
    claimedAt: null,
    startedAt: null,
    lastHeartbeatAt: byCaller ? requested.at : null,
    expiresAt: byCaller ? secondsAfter(requested.at, request.leaseSeconds) : null,
    endedAt: null,
    internal: {
      format: requested.v === 1 ? 1 : undefined,
      slugGeneration: request.slugGeneration,
      hasOwnStartTimeout: request.startTimeoutSeconds === undefined ? undefined : true,
      afterRecovery: request.afterRecovery,
      priorSuccesses: request.priorSuccesses,
      metadataChecksum: metadataChecksum(request.metadata),
      targetFence: request.targetFence,
      hasOtherMetadata: request.hasOtherMetadata,
      ...internal,
    },
  };
  return noteShift(
    deployment,
    { expiresAt: deployment.expiresAt, waitingSince: internal.waitingSince },
    requested,
  );
}

export function evolveDeployment(
  before: DeploymentState,
  event: EnvironmentEvent,
  revision: number,
  liveVersion: string | null = null,
): DeploymentState {
  const changes = changesBy(event, before, liveVersion);
  const changed = { ...before, ...changes, revision };
  return noteShift(Object.assign(changed, policyChangesBy(event, changed)), changes, event);
}

type Changes = Partial<DeploymentState>;

function changesBy(
  event: EnvironmentEvent,
  deployment: DeploymentState,
  liveVersion: string | null,
): Changes {
  const { at } = event;
  const started = { status: 'running', waitingFor: null, startedAt: at } as const;
  const renewed = (): Changes => ({
    lastHeartbeatAt: at,
    expiresAt: secondsAfter(at, deployment.leaseSeconds),
  });
  const awaitingStart = (): Changes => ({
    status: 'claimed',
    waitingFor: 'worker',
    expiresAt: secondsAfter(at, deployment.startTimeoutSeconds ?? 0),
  });
  const stopped = (reason: string | undefined): Changes =>
    reason === undefined ? {} : { stoppedBy: { principal: event.principal, reason } };
  const ended = (
    status: DeploymentStatus,
    details: { error?: string; url?: string; reason?: string },
  ): Changes => ({
    status,
    waitingFor: null,
    endedAt: at,
    expiresAt: null,
    error: details.error ?? null,
    url: details.url ?? null,
    reason: details.reason ?? deployment.reason,
  });

  switch (event.type) {
    case 'DeploymentClaimed':
      // A waiting caller's lease runs on from its last heartbeat: getting the claim is no sign of life.
      return {
        fence: event.data.fence,
        claimedAt: at,
        previousVersion: liveVersion,
        ...(deployment.runBy === 'caller' ? started : awaitingStart()),
        ...(event.data.locks && {
          locks: event.data.locks,
          internal: { ...deployment.internal, locksRequestedAt: event.data.locksRequestedAt },
        }),
      };
    case 'StartPostponed':
      return awaitingStart();
    case 'DeploymentStarted':
      return {
        ...started,
        ...renewed(),
        holder: event.data.holder,
        internal: { ...deployment.internal, tokenHash: event.secrets?.tokenHash, startedBy: event.principal },
      };
    case 'DeploymentHeartbeat':
      return { ...renewed(), progress: event.data.progress ?? deployment.progress };
    case 'CancellationRequested':
      return { cancelRequested: true, reason: event.data.reason, ...stopped(event.data.reason) };
    case 'DeploymentSucceeded':
      return ended('succeeded', event.data);
    case 'DeploymentFailed':
      return ended('failed', event.data);
    case 'DeploymentCancelled':
      return { ...ended('cancelled', event.data), ...stopped(event.data.reason) };
    case 'DeploymentSuperseded':
      return { ...ended('superseded', event.data), supersededBy: event.data.supersededBy };
    case 'DeploymentAbandoned':
      return { ...ended('abandoned', event.data), ...stopped(event.data.note) };
    case 'LateResultReported':
      return { lateResult: event.data.outcome };
    case 'HoldReleased':
      return stopped(event.data.note);
    case 'PublishRequested':
    case 'PublishRejected':
    case 'DeploymentQueued':
    case 'ApprovalRequested':
    case 'ApprovalGiven':
    case 'ApprovalDeclined':
    case 'DeploymentApproved':
    case 'PolicyOverridden':
    case 'ActionDenied':
      return {};
  }
}

/** The two events that change a deployment after its end, when its environment no longer holds it. */
export function followsTheEnd(event: {
  type: string;
}): event is EventOf<'LateResultReported' | 'HoldReleased'> {
  return event.type === 'LateResultReported' || event.type === 'HoldReleased';
}

/** The deployment with the shift of an event noted for the times that it has set. */
function noteShift(
  deployment: DeploymentState,
  set: Partial<Record<keyof DeploymentShifts, string | null>>,
  { clockShiftMs }: ClockShift,
): DeploymentState {
  let { shifts } = deployment.internal;
  for (const field of ['expiresAt', 'startedAt', 'waitingSince', 'endedAt'] as const) {
    if (set[field] && shifts?.[field] !== clockShiftMs) shifts = { ...shifts, [field]: clockShiftMs };
  }
  const { internal } = deployment;
  return shifts === internal.shifts ? deployment : { ...deployment, internal: { ...internal, shifts } };
}
