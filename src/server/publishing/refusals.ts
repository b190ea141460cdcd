import type { ActiveFreeze, Deployment } from '../../contract/index.js';
import {
  hasEnded,
  heartbeatSeconds,
  MAX_WAITERS,
  publicDeployment,
  type RefusalCode,
  type Refused,
} from '../../domain/index.js';
import { invalid, Refusal } from '../http/refusal.js';

function describe({ id, version, actor }: Deployment): string {
  return `deployment ${id}${version ? ` of version ${version}` : ''}${actor ? ` by ${actor}` : ''}`;
}

function standing(deployment: Deployment): string {
  if (deployment.status === 'queued') return 'is waiting for its turn';
  if (deployment.status === 'claimed') return `has waited for an orchestrator since ${deployment.claimedAt}`;
  return `has been running since ${deployment.startedAt}, and was last heard from at ${deployment.lastHeartbeatAt}`;
}

function frozen({ name, by, until, reason, deploymentId }: ActiveFreeze): string {
  if (deploymentId) return `The environment is on hold. ${reason}`;
  return `The environment is frozen ${until ? `until ${until}` : 'until further notice'} (freeze "${name}", set by ${by}): ${reason}`;
}

/** The words for refusals that are about a deployment. A loser is told to wait, and never that anything failed. */
function aboutDeployment(code: RefusalCode, deployment: Deployment): string {
  const subject = describe(deployment);
  switch (code) {
    case 'publish_in_progress':
      return `A publish of ${deployment.project} to ${deployment.environment} is already in progress: ${subject} ${standing(deployment)}. Nothing is wrong and nothing needs changing: wait for it to finish.`;
    case 'queue_full':
      return `${MAX_WAITERS} requests are already waiting behind ${subject}. Try again later.`;
    case 'outdated':
      return `This request's sequence is outdated by ${subject}${deployment.rollbackTo ? ', a rollback' : ''}. Do not deploy it; run a newer pipeline.`;
    case 'already_started':
      return `Someone else has started ${subject}. Do not run it.`;
    case 'not_claimed':
      return `There is no claim yet: ${subject} is still queued. Wait for its turn, or cancel it.`;
    case 'slug_in_use':
      return `The slug is in use by ${subject}, which is ${hasEnded(deployment) ? 'live' : deployment.status}. Release it after a publish without it, or a destroy, has succeeded.`;
    default:
      return hasEnded(deployment)
        ? `The claim has ended: ${subject} is ${deployment.status}. Stop working on it.`
        : `This is not the claim token of ${subject}. Stop working on it.`;
  }
}

export function explainRefusal({ code, deployment, freeze }: Refused, version?: string): Refusal {
  if (code === 'no_rollback_target') {
    return invalid(
      'to',
      'there is nothing to roll back to; it must be an earlier deploy of this environment that succeeded',
    );
  }
  if (freeze) return new Refusal(code, frozen(freeze), { freeze });
  if (deployment) {
    const isWorthRetrying = code === 'publish_in_progress' || code === 'queue_full';
    return new Refusal(code, aboutDeployment(code, deployment), {
      deploymentId: deployment.id,
      deployment: publicDeployment(deployment),
      sameVersion: code === 'publish_in_progress' ? deployment.version === version : undefined,
      retryAfterSeconds: isWorthRetrying ? Math.min(Math.ceil(heartbeatSeconds(deployment)), 30) : undefined,
    });
  }
  switch (code) {
    case 'slug_taken':
      return new Refusal(
        code,
        'Another project owns this slug. To go on, rename yours: choose a different slug.',
      );
    case 'idempotency_key_reused':
      return new Refusal(
        code,
        'This Idempotency-Key came with a different request before. Use a new key for a new request.',
      );
    case 'outdated':
      return new Refusal(
        code,
        "This request's sequence is lower than the environment accepts. Do not deploy it; run a newer pipeline.",
      );
    default:
      return new Refusal(code, 'This project has no such deployment.');
  }
}
