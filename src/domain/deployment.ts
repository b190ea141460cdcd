import type { Deployment, DeploymentStatus } from '../contract/index.js';
import { copyDeployment, type DeploymentDraft } from './copy-deployment.js';
import type { EnvironmentEvent, EventOf } from './events.js';
import { secondsAfter } from './time.js';

/** A deployment with what only decisions need. It leaves the server through `publicDeployment` alone. */
export interface DeploymentState extends Readonly<Deployment> {
  readonly internal: {
    readonly tokenHash?: string;
    /** When its debounce began. */
    readonly waitingSince?: string;
    /** For a rollback: the highest sequence seen when it was asked for. */
    readonly outdates?: number;
  };
}

export function publicDeployment(deployment: DeploymentState): Deployment {
  const shown: Deployment & { internal: unknown } = copyDeployment(deployment);
  // JSON leaves out what is undefined, and deleting the field would slow every later use of the object.
  shown.internal = undefined;
  return shown;
}

export function hasEnded(deployment: Deployment): boolean {
  return deployment.endedAt !== null;
}

export function heartbeatSeconds(deployment: Deployment): number {
  return deployment.leaseSeconds / 10;
}

/** The deployment that an accepted request makes, before its first event is applied. */
export function newDeployment(
  requested: EventOf<'PublishRequested'>,
  id: string,
  internal: DeploymentState['internal'],
): DeploymentState {
  const request = requested.data;
  const byCaller = request.runBy === 'caller';
  return {
    id,
    project: requested.project,
    environment: requested.environment,
    status: 'queued',
    revision: 0,
    version: request.version ?? null,
    actor: request.actor ?? null,
    principal: requested.principal,
    requestId: requested.requestId,
    source: request.source ?? null,
    runUrl: request.runUrl ?? null,
    slug: request.slug ?? null,
    metadata: request.metadata ?? null,
    kind: request.kind,
    runBy: request.runBy,
    onConflict: request.onConflict,
    sequence: request.sequence ?? null,
    override: request.override ?? null,
    rollbackTo: request.rollbackTo ?? null,
    leaseSeconds: request.leaseSeconds,
    startTimeoutSeconds: byCaller ? null : (request.startTimeoutSeconds ?? request.leaseSeconds),
    maxRunSeconds: request.maxRunSeconds ?? null,
    holdOnAbandon: request.holdOnAbandon ?? false,
    fence: null,
    holder: null,
    progress: null,
    error: null,
    url: null,
    cancelRequested: false,
    reason: null,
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
    internal,
  };
}

export function evolveDeployment(
  before: DeploymentState,
  event: EnvironmentEvent,
  revision: number,
): DeploymentState {
  const deployment = copyDeployment(before);
  deployment.revision = revision;
  switch (event.type) {
    case 'DeploymentClaimed':
      deployment.fence = event.data.fence;
      deployment.claimedAt = event.at;
      if (deployment.startTimeoutSeconds === null) {
        // A waiting caller's lease runs on from its last heartbeat: getting the claim is no sign of life.
        deployment.status = 'running';
        deployment.startedAt = event.at;
      } else {
        deployment.status = 'claimed';
        deployment.expiresAt = secondsAfter(event.at, deployment.startTimeoutSeconds);
      }
      break;
    case 'DeploymentStarted':
      deployment.status = 'running';
      deployment.startedAt = event.at;
      deployment.holder = event.data.holder;
      deployment.internal = { ...deployment.internal, tokenHash: event.secrets?.tokenHash };
      renew(deployment, event.at);
      break;
    case 'DeploymentHeartbeat':
      deployment.progress = event.data.progress ?? deployment.progress;
      renew(deployment, event.at);
      break;
    case 'CancellationRequested':
      deployment.cancelRequested = true;
      deployment.reason = event.data.reason;
      break;
    case 'DeploymentSucceeded':
      end(deployment, 'succeeded', event.at, event.data);
      break;
    case 'DeploymentFailed':
      end(deployment, 'failed', event.at, event.data);
      break;
    case 'DeploymentCancelled':
      end(deployment, 'cancelled', event.at, event.data);
      break;
    case 'DeploymentSuperseded':
      end(deployment, 'superseded', event.at, event.data);
      deployment.supersededBy = event.data.supersededBy;
      break;
    case 'DeploymentAbandoned':
      end(deployment, 'abandoned', event.at, event.data);
      break;
    case 'LateResultReported':
      deployment.lateResult = event.data.outcome;
      break;
    default:
  }
  return deployment;
}

function renew(deployment: DeploymentDraft, at: string): void {
  deployment.lastHeartbeatAt = at;
  deployment.expiresAt = secondsAfter(at, deployment.leaseSeconds);
}

function end(
  deployment: DeploymentDraft,
  status: DeploymentStatus,
  at: string,
  details: { error?: string; url?: string; reason?: string },
): void {
  deployment.status = status;
  deployment.endedAt = at;
  deployment.expiresAt = null;
  deployment.error = details.error ?? null;
  deployment.url = details.url ?? null;
  deployment.reason = details.reason ?? deployment.reason;
}
