import { type Answer, type Publish, type Refused, refused, type Rollback } from './commands.js';
import { claimFor } from './deadlines.js';
import { type Deliberation, recallOr } from './deliberation.js';
import { type DeploymentState, isPlainDeploy } from './deployment.js';
import { findActive } from './environment.js';
import type { Blocker, PublishRequest, RejectionCode } from './events.js';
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

export function publish(deliberation: Deliberation, command: Publish | Rollback): Answer {
  const { project, context } = deliberation;
  const used = findKey(project.keys, command.key, context);
  if (used && used.fingerprint !== command.key?.stored.fingerprint) return refused('idempotency_key_reused');
  if (used) return repeat(deliberation, used);

  const { slug, slugGeneration } = command.request;
  if (slug && slugGeneration && isRetired(project, slug, slugGeneration)) return { kind: 'slugRetired' };
  if (isOverMemoryLimit(deliberation, command.environment)) return refused('memory_limit');

  deliberation.advance();
  if (command.type === 'publish') return consider(deliberation, command, command);
  const resolved = resolveRollback(deliberation, command);
  if ('request' in resolved) return consider(deliberation, command, resolved);
  // What time has caused is decided again along with the rollback, so that the two stay one append.
  if (resolved.kind === 'recall') deliberation.discard();
  return resolved;
}

function repeat(deliberation: Deliberation, key: UsedKey): Answer {
  const id = key.deploymentId;
  const deployment = deliberation.find(id);
  if (!deployment) return recallOr(deliberation.context, { id }, refused('not_found'));
  if (deployment.runBy === 'caller') return renew(deliberation, id, { repeats: key });
  deliberation.advance();
  return deliberation.accepted(id);
}

function isOverMemoryLimit({ project, context }: Deliberation, environment: string): boolean {
  const { principal, memoryPerPrincipal = Infinity } = context;
  const share = project.environments.has(environment) ? 1 : SHARE_FOR_NEW_ENVIRONMENTS;
  return project.bytesByPrincipal.get(principal, 0) >= share * memoryPerPrincipal;
}

function consider(
  deliberation: Deliberation,
  command: Publish | Rollback,
  resolved: ResolvedRollback,
): Answer {
  const { environment, context } = deliberation;
  const request = { ...resolved.request, afterRecovery: context.recovery?.fenceFloor };
  const replaced = canReplace(request) ? environment.queue.filter(canBeReplaced) : [];
  // Waiters that a freeze holds back are not in the way of a request that passes it.
  const inTheWay = environment.holder ?? nextWaiter(environment, context);

  const rejection = findRejection(deliberation, resolved, inTheWay, replaced);
  if (rejection) {
    const { code, deployment, freeze, outdated } = rejection;
    deliberation.emit('PublishRequested', { deploymentId: null, ...request });
    deliberation.emit('PublishRejected', {
      code,
      blockedBy: deployment && asBlocker(withDeadlinesOn(context, deployment)),
      freeze,
      outdated,
    });
    return { kind: 'refused', ...rejection, deployment: deployment && deliberation.current(deployment.id) };
  }

  const { deploymentId, tokenHash, key } = command;
  const secrets = tokenHash || key ? { tokenHash, key: key?.stored } : undefined;
  deliberation.emit('PublishRequested', { deploymentId, ...request });
  if (!inTheWay && !request.debounceSeconds && replaced.length === 0) {
    const claim = claimFor({ id: deploymentId, runBy: request.runBy }, environment, context);
    deliberation.emit('DeploymentClaimed', claim, secrets);
  } else {
    const first = replaced[0]?.internal;
    const waitingSince = first?.waitingSince
      ? isoTime(shifted(first.waitingSince, first.shifts?.waitingSince, context))
      : deliberation.at;
    deliberation.emit('DeploymentQueued', { deploymentId, waitingSince }, secrets);
  }
  for (const { id } of replaced)
    deliberation.emit('DeploymentSuperseded', {
      deploymentId: id,
      reason: 'replaced',
      supersededBy: deploymentId,
    });
  // A task, a destroy or a rollback that is stopped half-way leaves a worse state than either end.
  if (request.onConflict === 'cancel' && environment.holder && isPlainDeploy(environment.holder))
    stop(deliberation, environment.holder, `Deployment ${deploymentId} is to replace it.`);
  deliberation.advance();
  return deliberation.accepted(deploymentId);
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
  { environment, context }: Deliberation,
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
    const sameVersion =
      request.kind === 'deploy' && inTheWay.kind === 'deploy' && inTheWay.version === version;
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
