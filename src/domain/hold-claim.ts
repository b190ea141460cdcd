import { type Answer, type Complete, type Heartbeat, refused, type Start } from './commands.js';
import type { DecisionBuilder } from './decision-builder.js';
import { type DeploymentState, hasEnded } from './deployment.js';
import { cancelIfDenied, policyTerms } from './grant.js';
import { findWorkerDenial } from './policies/denial.js';
import { policiesFor } from './policies/policy-set.js';
import { denyAction } from './policies/review.js';
import { findKey, type UsedKey } from './request-keys.js';

const ENDING_EVENTS = {
  succeeded: 'DeploymentSucceeded',
  failed: 'DeploymentFailed',
  cancelled: 'DeploymentCancelled',
} as const;

/** A sign of life from whoever runs the deployment. It counts even when overdue, until the abandonment is written. */
export function renew(
  decision: DecisionBuilder,
  id: string,
  { progress, repeats }: { progress?: string; repeats?: UsedKey },
): Answer {
  decision.advance(id);
  const deployment = decision.current(id);
  if (hasEnded(deployment)) return refused('claim_lost', deployment);
  decision.emit('DeploymentHeartbeat', { deploymentId: id, progress });
  return { repeats, ...decision.accepted(id) };
}

export function start(decision: DecisionBuilder, { deploymentId, holder, tokenHash, key }: Start): Answer {
  const used = findKey(decision.project.keys, key, decision.context);
  if (used) {
    return used.fingerprint === key?.stored.fingerprint
      ? renew(decision, deploymentId, { repeats: used })
      : refused('idempotency_key_reused');
  }
  decision.advance();
  const deployment = decision.current(deploymentId);
  if (deployment.startedAt !== null) return refused('already_started', deployment);
  if (deployment.status !== 'claimed')
    return refused(hasEnded(deployment) ? 'claim_lost' : 'not_claimed', deployment);

  const { context, environmentOf } = decision;
  const policies = policiesFor(context.policies, deployment);
  const teams = policies.length > 0 ? context.caller?.teams : undefined;
  const denial = findWorkerDenial(policies, context.principal, teams);
  if (denial) return denyAction(decision, deployment, 'start', denial);
  const cancelled = cancelIfDenied(deployment, policies, environmentOf, context);
  if (cancelled) {
    decision.emit(cancelled.type, cancelled.data);
    decision.advance();
    return refused('claim_lost', decision.current(deploymentId));
  }
  const started = { deploymentId, holder, teams, ...policyTerms(policies) };
  decision.emit('DeploymentStarted', started, { tokenHash, key: key?.stored });
  return decision.accepted(deploymentId);
}

export function heartbeat(
  decision: DecisionBuilder,
  command: Heartbeat,
  deployment: DeploymentState,
): Answer {
  if (deployment.internal.tokenHash !== command.tokenHash) return refused('claim_lost', deployment);
  return renew(decision, deployment.id, command);
}

export function complete(decision: DecisionBuilder, command: Complete, deployment: DeploymentState): Answer {
  const { deploymentId, outcome, error, url } = command;
  if (deployment.internal.tokenHash !== command.tokenHash) return refused('claim_lost', deployment);
  if (deployment.status === outcome) return decision.accepted(deploymentId);
  if (hasEnded(deployment)) {
    if (
      deployment.status === 'abandoned' &&
      deployment.startedAt !== null &&
      deployment.lateResult === null
    ) {
      decision.emit('LateResultReported', { deploymentId, outcome, kind: deployment.kind, error, url });
      // The state cannot be asked for it: a deployment read from the views is not part of it.
      const { revision } = decision.project;
      return refused('claim_lost', { ...deployment, lateResult: outcome, revision });
    }
    return refused('claim_lost', deployment);
  }
  // Time advances only afterwards: a waiter that is leaving must not be granted the claim on its way out.
  if (deployment.status === 'queued' && outcome !== 'cancelled') return refused('not_claimed', deployment);
  decision.emit(ENDING_EVENTS[outcome], { deploymentId, error, url });
  decision.advance();
  return decision.accepted(deploymentId);
}
