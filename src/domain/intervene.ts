import { type Answer, type Intervention, refused } from './commands.js';
import type { Deliberation } from './deliberation.js';
import { type DeploymentState, hasEnded } from './deployment.js';

/** Ends a deployment that no one is running. One that is running is asked, and keeps its claim until it confirms. */
export function stop(deliberation: Deliberation, deployment: DeploymentState, reason: string): void {
  if (hasEnded(deployment) || deployment.cancelRequested) return;
  const type = deployment.status === 'running' ? 'CancellationRequested' : 'DeploymentCancelled';
  deliberation.emit(type, { deploymentId: deployment.id, reason });
}

export function cancel(
  deliberation: Deliberation,
  { deploymentId, reason }: Intervention,
  deployment: DeploymentState,
): Answer {
  // Letting time advance first could grant the claim to the very waiter that is being cancelled.
  if (deployment.status !== 'queued') deliberation.advance();
  stop(deliberation, deliberation.current(deploymentId), reason);
  deliberation.advance();
  return deliberation.accepted(deploymentId);
}

export function forceRelease(
  deliberation: Deliberation,
  { deploymentId, reason }: Intervention,
  deployment: DeploymentState,
): Answer {
  const { holder, holds } = deliberation.environment;
  if (holder?.id === deploymentId) {
    deliberation.emit('DeploymentAbandoned', { deploymentId, reason: 'forced', note: reason });
  } else if (holds.includes(deploymentId)) {
    deliberation.emit('HoldReleased', { deploymentId, note: reason });
  } else if (deployment.status !== 'abandoned') {
    return refused(hasEnded(deployment) ? 'claim_lost' : 'not_claimed', deployment);
  }
  deliberation.advance();
  return deliberation.accepted(deploymentId);
}
