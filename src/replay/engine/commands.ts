import { type Command, type DeploymentState, type EnvironmentEvent, isoTime } from '../../domain/index.js';
import { type IncidentRequest, isRollback } from '../incident.js';

/* The way back from what was recorded to the commands that were sent. */

/** An export has no secrets, and a replay has no impostors, so one stand-in serves as every claim token. */
export const tokenHash = 'replay';

/** What the input tells of an ended deployment that the state no longer holds. */
export type DeploymentSummary = Pick<DeploymentState, 'environment'> & Partial<DeploymentState>;

export interface ReplayCommand {
  readonly command: Command;
  readonly summary?: DeploymentSummary;
}

/** A publish, or a rollback with what its request tells of the target. */
export function commandOfRequest({ at, environment, deploymentId, request }: IncidentRequest): ReplayCommand {
  const { rollback, rollbackTo, version = null, metadata = null } = request;
  const arrived = { arrivedAt: isoTime(at), ...request };
  const publish = { type: 'publish', environment, deploymentId, tokenHash, request: arrived } as const;
  if (!isRollback(request)) return { command: publish };
  const asked = { ...arrived, rollbackTo: undefined, version: undefined };
  const to = rollback === 'default' ? undefined : rollbackTo;
  return {
    command: { ...publish, type: 'rollback', request: asked, to },
    summary: { environment, status: 'succeeded', version, metadata },
  };
}

/** The command of a decision that was not a request. `cause` is the first of its events that time did not cause. */
export function commandOfDecision(
  { environment, heartbeatOf }: EnvironmentEvent,
  cause?: EnvironmentEvent,
): ReplayCommand {
  const withoutCause: Command = heartbeatOf
    ? { type: 'heartbeat', deploymentId: heartbeatOf, tokenHash }
    : { type: 'advance', environment };
  const kind = cause?.type === 'LateResultReported' ? cause.data.kind : 'deploy';
  return {
    command: (cause && commandBehind(cause)) ?? withoutCause,
    summary: { environment, status: 'abandoned', kind },
  };
}

function commandBehind({ type, data }: EnvironmentEvent): Command | null {
  switch (type) {
    case 'DeploymentStarted':
      return { ...data, type: 'start', tokenHash };
    case 'DeploymentHeartbeat':
      return { ...data, type: 'heartbeat', tokenHash };
    case 'DeploymentSucceeded':
      return { ...data, type: 'complete', outcome: 'succeeded', tokenHash };
    case 'DeploymentFailed':
      return { ...data, type: 'complete', outcome: 'failed', tokenHash };
    case 'LateResultReported':
      return { ...data, type: 'complete', tokenHash };
    case 'DeploymentCancelled':
      return data.reason === undefined
        ? { ...data, type: 'complete', outcome: 'cancelled', tokenHash }
        : { ...data, type: 'cancel', reason: data.reason };
    case 'CancellationRequested':
      return { ...data, type: 'cancel' };
    case 'DeploymentAbandoned':
    case 'HoldReleased':
      return { ...data, type: 'forceRelease', reason: data.note ?? '' };
    case 'PublishRequested':
    case 'PublishRejected':
    case 'DeploymentQueued':
    case 'DeploymentClaimed':
    case 'StartPostponed':
    case 'ApprovalRequested':
    case 'ApprovalGiven':
    case 'ApprovalDeclined':
    case 'DeploymentApproved':
    case 'PolicyOverridden':
    case 'ActionDenied':
    case 'DeploymentSuperseded':
      return null;
  }
}
