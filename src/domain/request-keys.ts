import { List, Map } from 'immutable';
import type { RequestKey } from './events.js';

const KEY_LIFETIME_MS = 24 * 3600 * 1000;
const KEYS_PER_PROJECT = 1000;

export interface UsedKey extends RequestKey {
  readonly deploymentId: string;
  readonly usedAt: number;
}

/** A project's latest idempotency keys. */
export interface RequestKeys {
  readonly byHash: Map<string, UsedKey>;
  readonly oldestFirst: List<UsedKey>;
}

export const NO_KEYS: RequestKeys = { byHash: Map(), oldestFirst: List() };

const hasExpired = (key: UsedKey, now: number): boolean => now - key.usedAt >= KEY_LIFETIME_MS;

export function findKey(keys: RequestKeys, key: RequestKey | undefined, now: number): UsedKey | undefined {
  const used = key && keys.byHash.get(key.hash);
  return used && !hasExpired(used, now) ? used : undefined;
}

export function rememberKey(keys: RequestKeys, key: UsedKey): RequestKeys {
  let { byHash, oldestFirst } = keys;
  for (let oldest = oldestFirst.first(); oldest; oldest = oldestFirst.first()) {
    if (oldestFirst.size < KEYS_PER_PROJECT && !hasExpired(oldest, key.usedAt)) break;
    if (byHash.get(oldest.hash) === oldest) byHash = byHash.delete(oldest.hash);
    oldestFirst = oldestFirst.shift();
  }
  return { byHash: byHash.set(key.hash, key), oldestFirst: oldestFirst.push(key) };
}
