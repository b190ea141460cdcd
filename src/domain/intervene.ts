import { type Answer, type Intervention, refused } from './commands.js';
import type { DecisionBuilder } from './decision-builder.js';
import { type DeploymentState, hasEnded } from './deployment.js';

/** Ends a deployment that no one is running. One that is running is asked, and keeps its claim until it confirms. */
export function stop(decision: DecisionBuilder, deployment: DeploymentState, reason: string): void {
  if (hasEnded(deployment) || deployment.cancelRequested) return;
  const type = deployment.status === 'running' ? 'CancellationRequested' : 'DeploymentCancelled';
  decision.emit(type, { deploymentId: deployment.id, reason });
}

/** Whether this very intervention has been made already, as when its answer was lost. */
function isRepeat({ context }: DecisionBuilder, { stoppedBy }: DeploymentState, reason: string): boolean {
  return stoppedBy?.principal === context.principal && stoppedBy.reason === reason;
}

export function cancel(
  decision: DecisionBuilder,
  { deploymentId, reason }: Intervention,
  deployment: DeploymentState,
): Answer {
  // Letting time advance first could grant the claim to the very waiter that is being cancelled.
  if (deployment.status !== 'queued') decision.advance();
  const found = decision.current(deploymentId);
  stop(decision, found, reason);
  decision.advance();
  const tooLate = hasEnded(found) && !(found.status === 'cancelled' && isRepeat(decision, found, reason));
  return { ...decision.accepted(deploymentId), tooLate };
}

export function forceRelease(
  decision: DecisionBuilder,
  { deploymentId, reason }: Intervention,
  deployment: DeploymentState,
): Answer {
  const { holder, holds } = decision.environment;
  const isHeld = holds.includes(deploymentId);
  if (holder?.id === deploymentId) {
    decision.emit('DeploymentAbandoned', { deploymentId, reason: 'forced', note: reason });
  } else if (isHeld) {
    decision.emit('HoldReleased', { deploymentId, note: reason });
  } else if (deployment.status !== 'abandoned') {
    return refused(hasEnded(deployment) ? 'claim_lost' : 'not_claimed', deployment);
  }
  decision.advance();
  const tooLate = hasEnded(deployment) && !isHeld && !isRepeat(decision, deployment, reason);
  return { ...decision.accepted(deploymentId), tooLate };
}
