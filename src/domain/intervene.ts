import { type Answer, type Intervention, refused } from './commands.js';
import type { Deliberation } from './deliberation.js';
import { type DeploymentState, hasEnded } from './deployment.js';

/** Ends a deployment that no one is running. One that is running is asked, and keeps its claim until it confirms. */
export function stop(deliberation: Deliberation, deployment: DeploymentState, reason: string): void {
  if (hasEnded(deployment) || deployment.cancelRequested) return;
  const type = deployment.status === 'running' ? 'CancellationRequested' : 'DeploymentCancelled';
  deliberation.emit(type, { deploymentId: deployment.id, reason });
}

/** Whether this very intervention has been made already, as when its answer was lost. */
function isRepeat({ context }: Deliberation, { stoppedBy }: DeploymentState, reason: string): boolean {
  return stoppedBy?.principal === context.principal && stoppedBy.reason === reason;
}

export function cancel(
  deliberation: Deliberation,
  { deploymentId, reason }: Intervention,
  deployment: DeploymentState,
): Answer {
  // Letting time advance first could grant the claim to the very waiter that is being cancelled.
  if (deployment.status !== 'queued') deliberation.advance();
  const found = deliberation.current(deploymentId);
  stop(deliberation, found, reason);
  deliberation.advance();
  const tooLate = hasEnded(found) && !(found.status === 'cancelled' && isRepeat(deliberation, found, reason));
  return { ...deliberation.accepted(deploymentId), tooLate };
}

export function forceRelease(
  deliberation: Deliberation,
  { deploymentId, reason }: Intervention,
  deployment: DeploymentState,
): Answer {
  const { holder, holds } = deliberation.environment;
  const isHeld = holds.includes(deploymentId);
  if (holder?.id === deploymentId) {
    deliberation.emit('DeploymentAbandoned', { deploymentId, reason: 'forced', note: reason });
  } else if (isHeld) {
    deliberation.emit('HoldReleased', { deploymentId, note: reason });
  } else if (deployment.status !== 'abandoned') {
    return refused(hasEnded(deployment) ? 'claim_lost' : 'not_claimed', deployment);
  }
  deliberation.advance();
  const tooLate = hasEnded(deployment) && !isHeld && !isRepeat(deliberation, deployment, reason);
  return { ...deliberation.accepted(deploymentId), tooLate };
}
