import { type Answer, type Intervention, refused } from './commands.js';
import type { DecisionBuilder } from './decision-builder.js';
import { type DeploymentState, hasEnded } from './deployment.js';
import { stopEvents } from './displace.js';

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
  for (const { type, data } of stopEvents(found, reason)) decision.emit(type, data);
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
  } else if (
    deployment.status !== 'abandoned' &&
    !(deployment.holdOnFailure && isRepeat(decision, deployment, reason))
  ) {
    return refused(hasEnded(deployment) ? 'claim_lost' : 'not_claimed', deployment);
  }
  decision.advance();
  const tooLate = hasEnded(deployment) && !isHeld && !isRepeat(decision, deployment, reason);
  return { ...decision.accepted(deploymentId), tooLate };
}
