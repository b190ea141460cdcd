import type { Blocker, RejectionCode } from '../contract/index.js';
import { type Answer, type Publish, type Refused, refused, type Rollback } from './commands.js';
import { type DecisionBuilder, whenMissing } from './decision-builder.js';
import type { DeploymentState } from './deployment.js';
import { displace, replacedBy } from './displace.js';
import { findActive } from './environment.js';
import { activeFreezes } from './freezes.js';
import { grantFor } from './grant.js';
import { renew } from './hold-claim.js';
import { claimOnArrival } from './locks/claims.js';
import { findOutdated } from './order.js';
import { isAwaitingApproval } from './policies/approval.js';
import { type Arrival, checkArrival } from './policies/arrival.js';
import { resolvePromotion } from './policies/promotion.js';
import { findKey, type UsedKey } from './request-keys.js';
import { type ResolvedRollback, resolveRollback } from './rollback.js';
import { isRetired } from './slugs.js';
import { withDeadlinesOn } from './steady-time.js';
import { isoTime } from './time.js';
import { freezeAgainst, nextWaiter, waitingSince } from './waiting.js';

export const MAX_WAITERS = 100;
/** Past this part of its memory, a principal can go on deploying where it has, but starts no new environment. */
const SHARE_FOR_NEW_ENVIRONMENTS = 2 / 3;

type Rejection = Omit<Refused, 'kind' | 'code'> & { readonly code: RejectionCode };

export function publish(decision: DecisionBuilder, command: Publish | Rollback): Answer {
  const { project, context } = decision;
  const used = findKey(project.keys, command.key, context);
  if (used && used.fingerprint !== command.key?.stored.fingerprint) return refused('idempotency_key_reused');
  if (used) return repeat(decision, used);

  const { slug, slugGeneration } = command.request;
  if (slug && slugGeneration && isRetired(project, slug, slugGeneration)) return { kind: 'slugRetired' };
  if (isOverMemoryLimit(decision, command.environment)) return refused('memory_limit');

  decision.advance();
  const resolved: ResolvedRollback | Answer =
    command.type === 'publish'
      ? resolvePromotion(decision, command.request)
      : resolveRollback(decision, command);
  if (!('request' in resolved)) return resolved;
  const arrival = checkArrival(decision, resolved.request, command.deploymentId);
  return 'request' in arrival ? consider(decision, command, arrival, resolved.undecidable) : arrival;
}

function repeat(decision: DecisionBuilder, key: UsedKey): Answer {
  const id = key.deploymentId;
  const deployment = decision.find(id);
  if (!deployment) return whenMissing(deployment, { id }, refused('not_found'));
  if (deployment.runBy === 'caller') return renew(decision, id, { repeats: key });
  decision.advance();
  return decision.accepted(id);
}

function isOverMemoryLimit({ project, context }: DecisionBuilder, environment: string): boolean {
  const { principal, memoryPerPrincipal = Infinity } = context;
  const share = project.environments.has(environment) ? 1 : SHARE_FOR_NEW_ENVIRONMENTS;
  return project.bytesByPrincipal.get(principal, 0) >= share * memoryPerPrincipal;
}

function consider(
  decision: DecisionBuilder,
  command: Publish | Rollback,
  arrival: Arrival,
  undecidable: ResolvedRollback['undecidable'],
): Answer {
  const { environment, context } = decision;
  const { applicant, needs, passed } = arrival;
  const request = context.recovery
    ? { ...arrival.request, afterRecovery: context.recovery.fenceFloor }
    : arrival.request;
  const replaced = replacedBy(applicant, environment.queue, needs !== undefined);
  // Waiters that a freeze holds back are not in the way of a request that passes it.
  const inTheWay = environment.holder ?? nextWaiter(environment, context);

  const refusal = findRejection(decision, arrival, undecidable, inTheWay, replaced);
  const mustWait = inTheWay || needs || request.debounceSeconds || replaced.length > 0;
  const grant =
    refusal || mustWait ? undefined : grantFor(applicant, environment, context, decision.environmentOf);
  const atOnce =
    grant?.type === 'DeploymentClaimed' ? claimOnArrival(decision, grant.data, command.lockAttempt) : {};
  if ('kind' in atOnce) return atOnce;

  const { claim, busy } = atOnce;
  const rejection: Rejection | undefined =
    busy && request.onConflict === 'reject' ? { code: 'publish_in_progress', lock: busy } : refusal;
  if (rejection) {
    const { code, deployment, freeze, outdated, denial, lock } = rejection;
    decision.emit('PublishRequested', { deploymentId: null, ...request });
    decision.emit('PublishRejected', {
      code,
      blockedBy: deployment && asBlocker(withDeadlinesOn(context, deployment)),
      freeze,
      outdated,
      denial,
      lock,
    });
    return { kind: 'refused', ...rejection, deployment: deployment && decision.current(deployment.id) };
  }

  const { deploymentId, tokenHash, key } = command;
  const secrets = tokenHash || key ? { tokenHash, key: key?.stored } : undefined;
  decision.emit('PublishRequested', { deploymentId, ...request });
  if (claim) {
    decision.emit('DeploymentClaimed', claim, secrets);
  } else {
    const first = replaced[0];
    const since = first ? waitingSince(first, context) : context.now;
    decision.emit('DeploymentQueued', { deploymentId, waitingSince: isoTime(since) }, secrets);
  }
  if (needs) decision.emit('ApprovalRequested', { deploymentId, needs });
  if (passed) decision.emit('PolicyOverridden', { deploymentId, reason: request.override ?? '', passed });
  for (const { type, data } of displace(applicant, replaced, needs ? null : environment.holder))
    decision.emit(type, data);
  decision.advance();
  return decision.accepted(deploymentId);
}

/** What waiting cannot cure comes first, so that no one is told to wait in vain. */
function findRejection(
  { environment, context }: DecisionBuilder,
  { request, denial, needs }: Arrival,
  undecidable: ResolvedRollback['undecidable'],
  inTheWay: DeploymentState | undefined,
  replaced: readonly DeploymentState[],
): Rejection | undefined {
  const { holder, queue, counters } = environment;
  const { slug, slugGeneration, sequence = null, counter = null, version } = request;
  const hasOverride = request.override !== undefined;
  const isRollback = request.rollback !== undefined;
  if (denial) return { code: 'policy_denied', denial };
  if (slug !== undefined && slugGeneration === undefined) return { code: 'slug_taken' };

  const rivals = holder ? [holder, ...replaced] : replaced;
  const outdated = hasOverride ? undefined : findOutdated(counters, { sequence, counter }, rivals);
  if (outdated)
    return { code: 'outdated', outdated, deployment: findActive(environment, outdated.deploymentId) };

  const freeze = freezeAgainst(activeFreezes(environment, context), { hasOverride, isRollback });
  if (freeze) return { code: 'environment_frozen', freeze };

  if (undecidable) {
    const { inTheWay: deployment, choices } = undecidable;
    return { code: 'publish_in_progress', deployment, sameVersion: false, choices };
  }
  if (!needs && !inTheWay) return undefined;
  if (!needs && inTheWay && request.onConflict === 'reject') {
    // A task or a destroy neither puts its version live nor is made needless by a deploy of it.
    const isGoingOut = inTheWay.kind === 'deploy' && !inTheWay.cancelRequested;
    const sameVersion = request.kind === 'deploy' && isGoingOut && inTheWay.version === version;
    return { code: 'publish_in_progress', deployment: inTheWay, sameVersion };
  }
  // A full queue must not keep out the rollback that an incident needs, nor may unapproved requests fill it.
  const ahead = queue.filter(
    (waiter) => isAwaitingApproval(waiter) === (needs !== undefined) && (!isRollback || waiter.rollbackTo),
  );
  const isFull = ahead.length - replaced.length >= MAX_WAITERS;
  return isFull ? { code: 'queue_full', deployment: needs ? ahead[0] : inTheWay } : undefined;
}

function asBlocker({ id, status, version, actor, lastHeartbeatAt, expiresAt }: DeploymentState): Blocker {
  return { deploymentId: id, status, version, actor, lastHeartbeatAt, expiresAt };
}
