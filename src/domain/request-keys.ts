import { List, Map } from 'immutable';
import type { CommandContext, RequestKey } from './events.js';

const KEY_LIFETIME_MS = 24 * 3600 * 1000;
/** In each project. One principal's burst therefore pushes out no other's keys. */
const KEYS_PER_PRINCIPAL = 1000;

export interface UsedKey extends RequestKey {
  readonly principal: string;
  readonly deploymentId: string;
  /** In steady time. */
  readonly usedAt: number;
}

/** A key as it comes with a request. */
export interface PresentedKey {
  readonly stored: RequestKey;
  /** The hash that format 1 would have stored, so that a retry across the upgrade is still a repeat. */
  readonly formerHash?: string;
}

interface OwnKeys {
  readonly byHash: Map<string, UsedKey>;
  readonly oldestFirst: List<UsedKey>;
}

/** The latest idempotency keys of each principal in one project. */
export type RequestKeys = Map<string, OwnKeys>;

export const NO_KEYS: RequestKeys = Map();

const hasExpired = (key: UsedKey, now: number): boolean => now - key.usedAt >= KEY_LIFETIME_MS;

export function findKey(
  keys: RequestKeys,
  key: PresentedKey | undefined,
  { principal, now, clockShiftMs = 0 }: CommandContext,
): UsedKey | undefined {
  const byHash = key && keys.get(principal)?.byHash;
  const used = byHash && (byHash.get(key.stored.hash) ?? byHash.get(key.formerHash ?? ''));
  return used && !hasExpired(used, now - clockShiftMs) ? used : undefined;
}

export function rememberKey(keys: RequestKeys, key: UsedKey): RequestKeys {
  let { byHash, oldestFirst } = keys.get(key.principal) ?? { byHash: Map(), oldestFirst: List() };
  for (let oldest = oldestFirst.first(); oldest; oldest = oldestFirst.first()) {
    if (oldestFirst.size < KEYS_PER_PRINCIPAL && !hasExpired(oldest, key.usedAt)) break;
    if (byHash.get(oldest.hash) === oldest) byHash = byHash.delete(oldest.hash);
    oldestFirst = oldestFirst.shift();
  }
  // Principals come and go, so when a new one appears, those whose keys have all expired are dropped.
  const current = keys.has(key.principal)
    ? keys
    : keys.filter((own) => own.oldestFirst.some((used) => !hasExpired(used, key.usedAt)));
  return current.set(key.principal, {
    byHash: byHash.set(key.hash, key),
    oldestFirst: oldestFirst.push(key),
  });
}

export function allKeys(keys: RequestKeys): UsedKey[] {
  return [...keys.values()].flatMap(({ oldestFirst }) => oldestFirst.toArray());
}

export function countKeys(keys: RequestKeys): number {
  return keys.reduce((count, { oldestFirst }) => count + oldestFirst.size, 0);
}
