import type { EnvironmentRef, LockStatus } from '../../contract/index.js';
import { type DeploymentState, publicDeployment } from '../../domain/index.js';
import { Refusal } from '../http/refusal.js';
import { describe } from '../publishing/refusals.js';

const RETRY_AFTER_SECONDS = 5;
const ADVICE = 'Nothing is wrong with your request: try again later, or queue it.';

function standing(status: LockStatus, who: string): string {
  switch (status) {
    case 'holding':
      return `${who} has it.`;
    case 'waiting':
      return `${who} is waiting for it, and came first.`;
    case 'kept':
      return `${who} did not succeed, and its hold keeps the lock until someone checks the target and force-releases it. No override passes a lock.`;
    case 'recovery':
      return `the store may have lost history, and ${who} may still have it until that environment's pause ends.`;
  }
}

/** `place` and `deployment` are given only within the caller's scope. */
export function lockRefusal(
  lock: string,
  status: LockStatus,
  place?: EnvironmentRef,
  inTheWay?: DeploymentState,
): Refusal {
  const deployment = inTheWay && publicDeployment(inTheWay);
  const where = place ? `in ${place.project} (${place.environment})` : 'outside your scope';
  const who = `${deployment ? describe(deployment) : 'a deployment'} ${where}`;
  return new Refusal(
    'publish_in_progress',
    `The lock "${lock}" is busy: ${standing(status, who)} ${ADVICE}`,
    {
      lock,
      deploymentId: deployment?.id,
      deployment,
      sameVersion: false,
      retryAfterSeconds: RETRY_AFTER_SECONDS,
    },
  );
}
