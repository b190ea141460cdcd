import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ClaimAnswer,
  type Deployment,
  ERRORS,
  hasCode,
  type Outcome,
  type PublishBody,
  type Shiplock,
  ShiplockError,
} from '../../client/index.js';
import type { Behaviour } from '../../replay/engine/behaviour.js';

export interface LiveAnswer {
  /** `201 granted`, `409 publish_in_progress`. */
  readonly answer: string;
  readonly sentAt: number;
  readonly answeredAt: number;
  readonly claim?: ClaimAnswer;
}

/** Waits until a moment of `performance.now()`, or until `signal` aborts. */
export async function sleepUntil(moment: number, signal: AbortSignal): Promise<void> {
  await sleep(Math.max(0, moment - performance.now()), undefined, { signal }).catch(() => {});
}

export async function ask(
  shiplock: Shiplock,
  project: string,
  environment: string,
  body: PublishBody,
): Promise<LiveAnswer> {
  const sentAt = performance.now();
  const answered = (answer: string, claim?: ClaimAnswer): LiveAnswer => ({
    answer,
    sentAt,
    answeredAt: performance.now(),
    claim,
  });
  try {
    const result = await shiplock.publish(project, environment, body);
    if (result.inProgress) return answered(`${ERRORS.publish_in_progress.status} publish_in_progress`);
    return answered(result.granted ? '201 granted' : '202 queued', result);
  } catch (error) {
    const isDecision = hasCode(error, 'outdated', 'environment_frozen', 'queue_full', 'rate_limited');
    if (isDecision && error instanceof ShiplockError)
      return answered(`${error.problem?.status} ${error.code}`);
    throw error;
  }
}

/** Acts as the request's holder did, without deploying anything. Once the replay is `over`, it gives up its claim. */
export async function actOut(
  shiplock: Shiplock,
  claim: ClaimAnswer,
  behaviour: Behaviour,
  over: AbortSignal,
): Promise<void> {
  const { claimToken = '', heartbeatSeconds } = claim;
  let deployment: Deployment = claim.deployment;
  const heartbeat = async (): Promise<void> => {
    ({ deployment } = await shiplock.heartbeat(deployment, { claimToken }));
  };
  let outcome: Outcome = 'cancelled';
  try {
    while (deployment.status === 'queued' && !over.aborted) {
      const query = { wait: Math.min(Math.ceil(heartbeatSeconds), 30), after: deployment.revision };
      await shiplock.getDeployment(deployment, query, { signal: over }).catch((error: unknown) => {
        if (!over.aborted) throw error;
      });
      await heartbeat();
    }
    const startedAt = performance.now();
    const { report, silentAfterMs = Infinity } = behaviour;
    const endsAt = startedAt + (report?.afterMs ?? Infinity);
    for (let beat = startedAt; !over.aborted;) {
      beat += heartbeatSeconds * 1000;
      await sleepUntil(Math.min(beat, endsAt), over);
      if (over.aborted) break;
      if (report && endsAt <= beat) {
        outcome = report.outcome;
        break;
      }
      if (beat - startedAt <= silentAfterMs) await heartbeat();
      if (deployment.cancelRequested) break;
    }
    await shiplock.complete(deployment, { claimToken, outcome });
  } catch (error) {
    if (!hasCode(error, 'claim_lost')) throw error;
  }
}
