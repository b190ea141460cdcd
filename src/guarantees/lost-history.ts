import { environmentKey } from '../collections/environment-key.js';
import type { Deployment } from '../contract/index.js';
import { type Finding, firstFault } from './checker.js';
import { type Call, type ClientHistory, inRealTime, shownBy } from './client-history.js';
import { firstOverlap } from './one-holder.js';
import { firstSecondStart } from './one-start.js';
import { firstLockOverlap } from './policy/lock-users.js';

/** Judges what the clients saw on both sides of a loss. Only they remember what the log has forgotten. */
export function firstFaultAfterLoss({ calls, work }: ClientHistory): Finding | undefined {
  return (
    firstOverlap(work) ??
    firstLockOverlap(work) ??
    firstRepeatedFence(calls) ??
    firstFallingFence(calls) ??
    firstSecondStart(calls) ??
    firstFalseCertainty(calls)
  );
}

function firstRepeatedFence(calls: readonly Call[] | undefined): Finding | undefined {
  const owners = new Map<string, string>();
  return firstFault(calls, (call) => {
    for (const deployment of shownBy(call)) {
      const { id, fence } = deployment;
      if (fence === null) continue;
      const key = `${environmentKey(deployment)} ${fence}`;
      const owner = owners.get(key) ?? id;
      if (owner !== id) return `${owner} and ${id} were both given fence ${fence}.`;
      owners.set(key, id);
    }
    return undefined;
  });
}

/** A request that was sent after a fence had been given must get a higher one. */
function firstFallingFence(calls: readonly Call[] = []): Finding | undefined {
  const highest = new Map<string, number>();
  const learn = (deployment: Deployment): void => {
    const key = environmentKey(deployment);
    highest.set(key, Math.max(deployment.fence ?? 0, highest.get(key) ?? 0));
  };
  const keys = new Set<string>();
  return inRealTime(calls, learn, ({ route, idempotencyKey, reply }) => {
    const isRepeat = idempotencyKey !== undefined && keys.has(idempotencyKey);
    if (idempotencyKey !== undefined) keys.add(idempotencyKey);
    const { granted, deployment } = reply?.body ?? {};
    if (isRepeat || !granted || !deployment || (route !== 'publish' && route !== 'rollback'))
      return undefined;
    const given = highest.get(environmentKey(deployment)) ?? 0;
    if ((deployment.fence ?? 0) > given) return undefined;
    return `${deployment.id} was given fence ${deployment.fence}, after fence ${given} had been given.`;
  });
}

function firstFalseCertainty(calls: readonly Call[] | undefined): Finding | undefined {
  const latest = new Map<string, Deployment>();
  const learn = (deployment: Deployment): void => {
    const { kind, startedAt, fence } = deployment;
    const isLater = (fence ?? 0) > (latest.get(environmentKey(deployment))?.fence ?? 0);
    if (kind !== 'task' && startedAt !== null && isLater) latest.set(environmentKey(deployment), deployment);
  };
  return inRealTime(calls, learn, ({ reply }) => {
    const { live, current, liveUncertain } = reply?.body ?? {};
    const later = live && liveUncertain === null ? latest.get(environmentKey(live)) : undefined;
    if (!later || later.id === current?.id || (later.fence ?? 0) <= (live?.fence ?? 0)) return undefined;
    return `It shows ${live?.id} as certainly live, after ${later.id} had started.`;
  });
}
