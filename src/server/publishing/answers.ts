import type { ClaimAnswer, DeploymentAnswer, HeartbeatAnswer } from '../../contract/index.js';
import { type Accepted, heartbeatSeconds, publicDeployment } from '../../domain/index.js';
import type { Refusal } from '../http/refusal.js';
import type { FinalAnswer } from './projects.js';
import { explainRefusal } from './refusals.js';

/** Words a decision about a deployment. `targetField` is where a rollback named its target. */
export function answerWith<Body>(
  answer: FinalAnswer,
  body: (accepted: Accepted) => Body,
  targetField?: string,
): Body | Refusal {
  if (answer.kind === 'accepted') return body(answer);
  if (answer.kind === 'refused') return explainRefusal(answer, targetField);
  throw new Error(`A command about a deployment was answered with "${answer.kind}".`);
}

export function deploymentAnswer({ deployment }: Accepted): DeploymentAnswer {
  return { deployment: publicDeployment(deployment) };
}

export function heartbeatAnswer({ deployment, queuePosition }: Accepted): HeartbeatAnswer {
  const granted = deployment.status === 'running' || deployment.status === 'claimed';
  return { granted, deployment: publicDeployment(deployment), queuePosition };
}

export function claimAnswer(accepted: Accepted, claimToken: string | undefined): ClaimAnswer {
  const { granted, deployment, queuePosition } = heartbeatAnswer(accepted);
  return {
    granted,
    deployment,
    queuePosition,
    claimToken,
    heartbeatSeconds: heartbeatSeconds(deployment),
    leaseSeconds: deployment.leaseSeconds,
  };
}
