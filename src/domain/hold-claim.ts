import { type Answer, type Complete, type Heartbeat, refused, type Start } from './commands.js';
import type { Deliberation } from './deliberation.js';
import { type DeploymentState, hasEnded } from './deployment.js';
import { findKey, type UsedKey } from './request-keys.js';

const ENDING_EVENTS = {
  succeeded: 'DeploymentSucceeded',
  failed: 'DeploymentFailed',
  cancelled: 'DeploymentCancelled',
} as const;

/** A sign of life from whoever runs the deployment. It counts even when overdue, until the abandonment is written. */
export function renew(
  deliberation: Deliberation,
  id: string,
  { progress, repeats }: { progress?: string; repeats?: UsedKey },
): Answer {
  deliberation.advance(id);
  const deployment = deliberation.current(id);
  if (hasEnded(deployment)) return refused('claim_lost', deployment);
  deliberation.emit('DeploymentHeartbeat', { deploymentId: id, progress });
  return { ...deliberation.accepted(id), repeats };
}

export function start(deliberation: Deliberation, { deploymentId, holder, tokenHash, key }: Start): Answer {
  const used = findKey(deliberation.project.keys, key, deliberation.context);
  if (used) {
    return used.fingerprint === key?.stored.fingerprint
      ? renew(deliberation, deploymentId, { repeats: used })
      : refused('idempotency_key_reused');
  }
  deliberation.advance();
  const deployment = deliberation.current(deploymentId);
  if (deployment.startedAt !== null) return refused('already_started', deployment);
  if (deployment.status !== 'claimed')
    return refused(hasEnded(deployment) ? 'claim_lost' : 'not_claimed', deployment);
  deliberation.emit('DeploymentStarted', { deploymentId, holder }, { tokenHash, key: key?.stored });
  return deliberation.accepted(deploymentId);
}

export function heartbeat(
  deliberation: Deliberation,
  command: Heartbeat,
  deployment: DeploymentState,
): Answer {
  if (deployment.internal.tokenHash !== command.tokenHash) return refused('claim_lost', deployment);
  return renew(deliberation, deployment.id, command);
}

export function complete(deliberation: Deliberation, command: Complete, deployment: DeploymentState): Answer {
  const { deploymentId, outcome, error, url } = command;
  if (deployment.internal.tokenHash !== command.tokenHash) return refused('claim_lost', deployment);
  if (deployment.status === outcome) return deliberation.accepted(deploymentId);
  if (hasEnded(deployment)) {
    if (
      deployment.status === 'abandoned' &&
      deployment.startedAt !== null &&
      deployment.lateResult === null
    ) {
      deliberation.emit('LateResultReported', { deploymentId, outcome, kind: deployment.kind, error, url });
      // The state cannot be asked for it: a recalled deployment is not part of the state.
      const { revision } = deliberation.project;
      return refused('claim_lost', { ...deployment, lateResult: outcome, revision });
    }
    return refused('claim_lost', deployment);
  }
  // Time advances only afterwards: a waiter that is leaving must not be granted the claim on its way out.
  if (deployment.status === 'queued' && outcome !== 'cancelled') return refused('not_claimed', deployment);
  deliberation.emit(ENDING_EVENTS[outcome], { deploymentId, error, url });
  deliberation.advance();
  return deliberation.accepted(deploymentId);
}
