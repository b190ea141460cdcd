import type { Conditions } from './commands.js';
import { type DeploymentState, heartbeatSeconds } from './deployment.js';
import type { EnvironmentState } from './environment.js';
import type { EnvironmentEventData } from './events.js';
import { activeFreezes } from './freezes.js';

const MIN_GRACE_MS = 5_000;
export const MAX_GRACE_MS = 60_000;

/** When silence ends a deployment. A deadline set before an outage ended lasts until the holder can be heard again. */
export function silenceDeadline(deployment: DeploymentState, resumedAt: number): number {
  const setAt = deployment.lastHeartbeatAt ?? deployment.claimedAt;
  if (deployment.expiresAt === null || setAt === null) return Infinity;
  const expiresAt = Date.parse(deployment.expiresAt);
  if (expiresAt >= resumedAt + MAX_GRACE_MS || Date.parse(setAt) > resumedAt) return expiresAt;
  const graceMs = Math.min(Math.max(2000 * heartbeatSeconds(deployment), MIN_GRACE_MS), MAX_GRACE_MS);
  return Math.max(expiresAt, resumedAt + graceMs);
}

function runDeadline({ maxRunSeconds, startedAt, cancelRequested }: DeploymentState): number {
  if (maxRunSeconds === null || startedAt === null || cancelRequested) return Infinity;
  return Date.parse(startedAt) + maxRunSeconds * 1000;
}

function readyAt(waiter: DeploymentState): number {
  return Date.parse(waiter.notBefore ?? waiter.requestedAt);
}

/** The waiters that may be granted the claim, in turn: under a freeze, only those with an override. */
export function eligibleWaiters(
  environment: EnvironmentState,
  { freezes, now }: Conditions,
): readonly DeploymentState[] {
  const { queue } = environment;
  if (queue.length === 0 || activeFreezes(environment, freezes, now).length === 0) return queue;
  return queue.filter((waiter) => waiter.override !== null);
}

type DueType = 'DeploymentAbandoned' | 'CancellationRequested' | 'DeploymentSuperseded' | 'DeploymentClaimed';
export type DueEvent = { [Type in DueType]: { type: Type; data: EnvironmentEventData[Type] } }[DueType];

/**
 * The next event that time causes, if one is due. The deployment `spared` is never expired: its holder is speaking.
 * Silent waiters go first, so that none of them is handed the claim.
 */
export function dueEvent(
  environment: EnvironmentState,
  conditions: Conditions,
  spared?: string,
): DueEvent | undefined {
  const { now, resumedAt } = conditions;
  const { holder, queue, floor } = environment;
  const isSilent = (deployment: DeploymentState): boolean =>
    deployment.id !== spared && silenceDeadline(deployment, resumedAt) <= now;

  const silent = queue.find(isSilent) ?? (holder && isSilent(holder) ? holder : undefined);
  if (silent) {
    const reason = silent.status === 'claimed' ? 'never_started' : 'silent';
    return { type: 'DeploymentAbandoned', data: { deploymentId: silent.id, reason } };
  }
  if (holder) {
    if (runDeadline(holder) > now) return undefined;
    const reason = `It ran longer than its limit of ${holder.maxRunSeconds} s.`;
    return { type: 'CancellationRequested', data: { deploymentId: holder.id, reason } };
  }
  const [next] = eligibleWaiters(environment, conditions);
  if (!next || (next.notBefore !== null && readyAt(next) > now)) return undefined;
  if (floor && next.sequence !== null && next.sequence < floor.sequence && next.override === null) {
    return {
      type: 'DeploymentSuperseded',
      data: { deploymentId: next.id, reason: 'outdated', supersededBy: floor.setBy },
    };
  }
  return {
    type: 'DeploymentClaimed',
    data: { deploymentId: next.id, fence: environment.fence + 1, runBy: next.runBy },
  };
}

/**
 * The earliest time at which `dueEvent` can have something, or null for never. It knows nothing of outages or named
 * freezes, which only postpone: from this time on, ask `dueEvent`.
 */
export function nextDueAt({ holder, queue }: EnvironmentState): number | null {
  let dueAt = holder ? Math.min(silenceDeadline(holder, 0), runDeadline(holder)) : Infinity;
  for (const [place, waiter] of queue.entries()) {
    dueAt = Math.min(dueAt, silenceDeadline(waiter, 0));
    if (!holder && (place === 0 || waiter.override !== null)) dueAt = Math.min(dueAt, readyAt(waiter));
  }
  return dueAt === Infinity ? null : dueAt;
}
