import type { ClaimAnswer, HeartbeatAnswer } from '../../contract/index.js';
import { type Accepted, type Answer, heartbeatSeconds, publicDeployment } from '../../domain/index.js';
import { explainRefusal } from './refusals.js';

/** Throws a refusal in words. `targetField` is where a rollback named its target. */
export function requireAccepted(answer: Answer, targetField?: string): Accepted {
  if (answer.kind === 'accepted') return answer;
  if (answer.kind === 'refused') throw explainRefusal(answer, targetField);
  throw new Error(`A command about a deployment was answered with "${answer.kind}".`);
}

export function heartbeatAnswer({ deployment, queuePosition }: Accepted): HeartbeatAnswer {
  const granted = deployment.status === 'running' || deployment.status === 'claimed';
  return { granted, deployment: publicDeployment(deployment), queuePosition };
}

export function claimAnswer(accepted: Accepted, claimToken: string | undefined): ClaimAnswer {
  const { granted, deployment, queuePosition } = heartbeatAnswer(accepted);
  const { leaseSeconds } = deployment;
  return {
    granted,
    deployment,
    queuePosition,
    claimToken,
    heartbeatSeconds: heartbeatSeconds(deployment),
    leaseSeconds,
  };
}
