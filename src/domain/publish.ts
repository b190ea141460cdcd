import type { ActiveFreeze } from '../contract/index.js';
import { type Answer, type Publish, refused, type Rollback } from './commands.js';
import { eligibleWaiters } from './deadlines.js';
import { type Deliberation, recallOr } from './deliberation.js';
import type { DeploymentState } from './deployment.js';
import type { Blocker, PublishRequest, RejectionCode } from './events.js';
import { activeFreezes } from './freezes.js';
import { renew } from './hold-claim.js';
import { stop } from './intervene.js';
import { findKey } from './request-keys.js';
import { isRetired } from './slugs.js';

export const MAX_WAITERS = 100;

interface Rejection {
  readonly code: RejectionCode;
  readonly deployment?: DeploymentState;
  readonly freeze?: ActiveFreeze;
}

export function publish(deliberation: Deliberation, command: Publish | Rollback): Answer {
  const { project, context } = deliberation;
  const used = findKey(project.keys, command.key, context.now);
  if (used && used.fingerprint !== command.key?.fingerprint) return refused('idempotency_key_reused');
  if (used) return repeat(deliberation, used.deploymentId);

  const { slug, slugGeneration } = command.request;
  if (slug && slugGeneration && isRetired(project, slug, slugGeneration)) return { kind: 'slugRetired' };
  return command.type === 'rollback'
    ? rollBack(deliberation, command)
    : consider(deliberation, command, command.request);
}

function repeat(deliberation: Deliberation, id: string): Answer {
  const deployment = deliberation.find(id);
  if (!deployment) return recallOr(deliberation.context, id, refused('not_found'));
  if (deployment.runBy === 'caller') return renew(deliberation, id);
  deliberation.advance();
  return deliberation.accepted(id);
}

function rollBack(deliberation: Deliberation, command: Rollback): Answer {
  const { live, previousLiveId, name } = deliberation.environment;
  const targetId = command.to ?? previousLiveId;
  if (targetId === null) return refused('no_rollback_target');
  const target = live?.id === targetId ? live : deliberation.find(targetId);
  if (!target) return recallOr(deliberation.context, targetId, refused('no_rollback_target'));
  if (target.environment !== name || target.status !== 'succeeded' || target.kind !== 'deploy')
    return refused('no_rollback_target');
  return consider(deliberation, command, {
    ...command.request,
    version: target.version ?? undefined,
    metadata: command.request.metadata ?? target.metadata ?? undefined,
    rollbackTo: target.id,
  });
}

function consider(deliberation: Deliberation, command: Publish | Rollback, request: PublishRequest): Answer {
  deliberation.advance();
  const { environment, context } = deliberation;
  const replaced = replaces(request)
    ? environment.queue.filter((waiter) => replaces(waiter) && !waiter.rollbackTo)
    : [];
  // Waiters that a freeze holds back are not in the way of a request that passes it.
  const inTheWay = environment.holder ?? eligibleWaiters(environment, context)[0];

  const rejection = findRejection(deliberation, request, inTheWay, replaced);
  if (rejection) {
    const { code, deployment, freeze } = rejection;
    deliberation.emit('PublishRequested', { deploymentId: null, ...request });
    deliberation.emit('PublishRejected', { code, blockedBy: deployment && asBlocker(deployment), freeze });
    return { kind: 'refused', code, deployment, freeze };
  }

  const { deploymentId, tokenHash, key } = command;
  const secrets = tokenHash || key ? { tokenHash, key } : undefined;
  deliberation.emit('PublishRequested', { deploymentId, ...request });
  if (!inTheWay && !request.debounceSeconds && replaced.length === 0) {
    deliberation.emit(
      'DeploymentClaimed',
      { deploymentId, fence: environment.fence + 1, runBy: request.runBy },
      secrets,
    );
    return deliberation.accepted(deploymentId);
  }

  const waitingSince = replaced[0]?.internal.waitingSince ?? deliberation.at;
  deliberation.emit('DeploymentQueued', { deploymentId, waitingSince }, secrets);
  for (const waiter of replaced) {
    deliberation.emit('DeploymentSuperseded', {
      deploymentId: waiter.id,
      reason: 'replaced',
      supersededBy: deploymentId,
    });
  }
  if (request.onConflict === 'cancel' && environment.holder) {
    stop(deliberation, environment.holder, `Deployment ${deploymentId} is to replace it.`);
  }
  deliberation.advance();
  return deliberation.accepted(deploymentId);
}

function replaces({ onConflict }: Pick<PublishRequest, 'onConflict'>): boolean {
  return onConflict === 'latest' || onConflict === 'cancel';
}

/** What waiting cannot cure comes first, so that no one is told to wait in vain. */
function findRejection(
  deliberation: Deliberation,
  request: PublishRequest,
  inTheWay: DeploymentState | undefined,
  replaced: readonly DeploymentState[],
): Rejection | undefined {
  const { environment, context } = deliberation;
  if (request.slug !== undefined && request.slugGeneration === undefined) return { code: 'slug_taken' };
  if (request.override === undefined) {
    const outdated = checkSequence(deliberation, request, replaced);
    if (outdated) return outdated;
    const [freeze] = activeFreezes(environment, context.freezes, context.now);
    if (freeze) return { code: 'environment_frozen', freeze };
  }
  if (!inTheWay) return undefined;
  if (request.onConflict === 'reject') return { code: 'publish_in_progress', deployment: inTheWay };
  // A full queue must not keep out the rollback that an incident needs.
  const ahead = request.rollbackTo
    ? environment.queue.filter((waiter) => waiter.rollbackTo).length
    : environment.queue.length - replaced.length;
  return ahead >= MAX_WAITERS ? { code: 'queue_full', deployment: inTheWay } : undefined;
}

function checkSequence(
  deliberation: Deliberation,
  { sequence }: PublishRequest,
  replaced: readonly DeploymentState[],
): Rejection | undefined {
  if (sequence === undefined) return undefined;
  const { holder, floor, live } = deliberation.environment;
  const newer = [holder, ...replaced].find(
    (other) => other && other.sequence !== null && other.sequence > sequence,
  );
  if (newer) return { code: 'outdated', deployment: newer };
  if (!floor || sequence >= floor.sequence) return undefined;
  return {
    code: 'outdated',
    deployment: [holder, live].find((other) => other?.id === floor.setBy) ?? live ?? undefined,
  };
}

function asBlocker({ id, status, version, actor, lastHeartbeatAt, expiresAt }: DeploymentState): Blocker {
  return { deploymentId: id, status, version, actor, lastHeartbeatAt, expiresAt };
}
