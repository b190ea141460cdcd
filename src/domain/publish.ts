import type { Blocker, PublishRequest, RejectionCode } from '../contract/index.js';
import { type Answer, type Publish, type Refused, refused, type Rollback } from './commands.js';
import { claimFor } from './deadlines.js';
import { type DecisionBuilder, whenMissing } from './decision-builder.js';
import { type DeploymentState, isPlainDeploy } from './deployment.js';
import { findActive } from './environment.js';
import { activeFreezes } from './freezes.js';
import { renew } from './hold-claim.js';
import { stop } from './intervene.js';
import { findOutdated } from './order.js';
import { findKey, type UsedKey } from './request-keys.js';
import { type ResolvedRollback, resolveRollback } from './rollback.js';
import { isRetired } from './slugs.js';
import { shifted, withDeadlinesOn } from './steady-time.js';
import { isoTime } from './time.js';
import { freezeAgainst, nextWaiter } from './waiting.js';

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
  if (command.type === 'publish') return consider(decision, command, command);
  const resolved = resolveRollback(decision, command);
  return 'request' in resolved ? consider(decision, command, resolved) : resolved;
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
  resolved: ResolvedRollback,
): Answer {
  const { environment, context } = decision;
  const request = context.recovery
    ? { ...resolved.request, afterRecovery: context.recovery.fenceFloor }
    : resolved.request;
  const replaced = canReplace(request) ? environment.queue.filter(canBeReplaced) : [];
  // Waiters that a freeze holds back are not in the way of a request that passes it.
  const inTheWay = environment.holder ?? nextWaiter(environment, context);

  const rejection = findRejection(decision, resolved, inTheWay, replaced);
  if (rejection) {
    const { code, deployment, freeze, outdated } = rejection;
    decision.emit('PublishRequested', { deploymentId: null, ...request });
    decision.emit('PublishRejected', {
      code,
      blockedBy: deployment && asBlocker(withDeadlinesOn(context, deployment)),
      freeze,
      outdated,
    });
    return { kind: 'refused', ...rejection, deployment: deployment && decision.current(deployment.id) };
  }

  const { deploymentId, tokenHash, key } = command;
  const secrets = tokenHash || key ? { tokenHash, key: key?.stored } : undefined;
  decision.emit('PublishRequested', { deploymentId, ...request });
  if (!inTheWay && !request.debounceSeconds && replaced.length === 0) {
    const claim = claimFor({ id: deploymentId, runBy: request.runBy }, environment, context);
    decision.emit('DeploymentClaimed', claim, secrets);
  } else {
    const first = replaced[0]?.internal;
    const waitingSince = first?.waitingSince
      ? isoTime(shifted(first.waitingSince, first.shifts?.waitingSince, context))
      : isoTime(context.now);
    decision.emit('DeploymentQueued', { deploymentId, waitingSince }, secrets);
  }
  for (const { id } of replaced)
    decision.emit('DeploymentSuperseded', {
      deploymentId: id,
      reason: 'replaced',
      supersededBy: deploymentId,
    });
  // A task, a destroy or a rollback that is stopped half-way leaves a worse state than either end.
  const { holder } = environment;
  if (holder && isPlainDeploy(holder)) {
    if (request.onConflict === 'cancel')
      stop(decision, holder, `Deployment ${deploymentId} is to replace it.`);
    // It only waits for a worker. Like any waiting deploy, it must not go live during the incident, or hold up the cure.
    else if (request.rollback && holder.status === 'claimed')
      decision.emit('DeploymentSuperseded', {
        deploymentId: holder.id,
        reason: 'outdated',
        supersededBy: deploymentId,
      });
  }
  decision.advance();
  return decision.accepted(deploymentId);
}

function wantsLatest({ onConflict }: Pick<PublishRequest, 'onConflict'>): boolean {
  return onConflict === 'latest' || onConflict === 'cancel';
}

function canReplace(request: PublishRequest): boolean {
  return wantsLatest(request) && request.kind !== 'task' && request.rollback === undefined;
}

function canBeReplaced(waiter: DeploymentState): boolean {
  return wantsLatest(waiter) && isPlainDeploy(waiter);
}

/** What waiting cannot cure comes first, so that no one is told to wait in vain. */
function findRejection(
  { environment, context }: DecisionBuilder,
  { request, undecidable }: ResolvedRollback,
  inTheWay: DeploymentState | undefined,
  replaced: readonly DeploymentState[],
): Rejection | undefined {
  const { holder, queue, counters } = environment;
  const { slug, slugGeneration, sequence = null, counter = null, version } = request;
  const hasOverride = request.override !== undefined;
  const isRollback = request.rollback !== undefined;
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
  if (!inTheWay) return undefined;
  if (request.onConflict === 'reject') {
    // A task or a destroy neither puts its version live nor is made needless by a deploy of it.
    const isGoingOut = inTheWay.kind === 'deploy' && !inTheWay.cancelRequested;
    const sameVersion = request.kind === 'deploy' && isGoingOut && inTheWay.version === version;
    return { code: 'publish_in_progress', deployment: inTheWay, sameVersion };
  }
  // A full queue must not keep out the rollback that an incident needs.
  const ahead = isRollback
    ? queue.filter((waiter) => waiter.rollbackTo).length
    : queue.length - replaced.length;
  return ahead >= MAX_WAITERS ? { code: 'queue_full', deployment: inTheWay } : undefined;
}

function asBlocker({ id, status, version, actor, lastHeartbeatAt, expiresAt }: DeploymentState): Blocker {
  return { deploymentId: id, status, version, actor, lastHeartbeatAt, expiresAt };
}
