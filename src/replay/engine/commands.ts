import {
  type Command,
  type CommandContext,
  type DeploymentState,
  type EnvironmentEvent,
  isoTime,
} from '../../domain/index.js';
import { type IncidentRequest, isRollback } from '../incident.js';

/* The way back from what was recorded to the commands that were sent. */

/** An export has no secrets, and a replay has no impostors, so one stand-in serves as every claim token. */
export const tokenHash = 'replay';

/** What the input tells of an ended deployment that the state no longer holds. */
export type DeploymentSummary = Pick<DeploymentState, 'environment'> & Partial<DeploymentState>;

export interface ReplayCommand {
  readonly command: Command;
  readonly summary?: DeploymentSummary;
  /** Who sent it. A `start` with no sender stands for a worker that every policy admits. */
  readonly sender?: Pick<CommandContext, 'principal' | 'caller'>;
}

/** A publish, or a rollback with what its request tells of the target. */
export function commandOfRequest(entry: IncidentRequest): ReplayCommand {
  const { at, environment, deploymentId, principal, request } = entry;
  const sender = principal === undefined ? undefined : { principal };
  const { rollback, rollbackTo, version = null, metadata = null } = request;
  const arrived = { arrivedAt: isoTime(at), ...request };
  const publish = { type: 'publish', environment, deploymentId, tokenHash, request: arrived } as const;
  if (!isRollback(request)) return { command: publish, sender };
  const asked = { ...arrived, rollbackTo: undefined, version: undefined };
  const to = rollback === 'default' ? undefined : rollbackTo;
  return {
    command: { ...publish, type: 'rollback', request: asked, to },
    summary: { environment, status: 'succeeded', version, metadata },
    sender,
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
    sender: cause && senderOf(cause),
  };
}

/** Other projects' locks are not in an export, so a decision is given the locks that it records having got. */
export function withRecordedLocks(sent: ReplayCommand, recorded: readonly EnvironmentEvent[]): ReplayCommand {
  const { command } = sent;
  const claim = recorded.findLast((event) => event.type === 'DeploymentClaimed')?.data;
  const {
    deploymentId = '',
    lockTicket: ticket,
    locks = {},
    locksRequestedAt: requestedAt = '',
  } = claim ?? {};
  const grant = ticket === undefined ? undefined : { ticket, deploymentId, locks, requestedAt };
  if (command.type === 'publish' || command.type === 'rollback') {
    const busy = recorded.find((event) => event.type === 'PublishRejected')?.data.lock ?? '';
    return { ...sent, command: { ...command, lockAttempt: grant ? { grant } : { busy } } };
  }
  return grant && command.type === 'advance'
    ? { command: { type: 'settleLocks', environment: command.environment, grants: [grant] } }
    : sent;
}

function senderOf({ type, data, principal }: EnvironmentEvent): ReplayCommand['sender'] {
  if (type === 'ApprovalGiven' || type === 'ApprovalDeclined' || type === 'ActionDenied') {
    const { person, aliases, teams } = data;
    const verified = type === 'ActionDenied' ? data.verified : undefined;
    return { principal, caller: { person, aliases, teams, verified } };
  }
  if (type === 'DeploymentStarted') return { principal, caller: { teams: data.teams } };
  // A start that found the deployment against a policy does not record its worker's teams.
  return type === 'DeploymentCancelled' && data.denial ? undefined : { principal };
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
      if (data.denial) return { type: 'start', deploymentId: data.deploymentId, holder: '', tokenHash };
      return data.reason === undefined
        ? { ...data, type: 'complete', outcome: 'cancelled', tokenHash }
        : { ...data, type: 'cancel', reason: data.reason };
    case 'CancellationRequested':
      return { ...data, type: 'cancel' };
    case 'DeploymentAbandoned':
    case 'HoldReleased':
      return { ...data, type: 'forceRelease', reason: data.note ?? '' };
    case 'ApprovalGiven':
      return { ...data, type: 'approve' };
    case 'ApprovalDeclined':
      return { ...data, type: 'decline' };
    case 'ActionDenied':
      return { type: data.action, deploymentId: data.deploymentId, holder: '', tokenHash };
    case 'PublishRequested':
    case 'PublishRejected':
    case 'DeploymentQueued':
    case 'DeploymentClaimed':
    case 'StartPostponed':
    case 'ApprovalRequested':
    case 'DeploymentApproved':
    case 'PolicyOverridden':
    case 'DeploymentSuperseded':
      return null;
  }
}
