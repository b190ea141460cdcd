import { createHmac, randomUUID } from 'node:crypto';
import stableStringify from 'safe-stable-stringify';
import type { RequestKey } from '../../domain/index.js';
import { hashSecret } from '../ids.js';

/** What makes a request repeatable: the API token that sent it and its `Idempotency-Key`, if it has one. */
export interface Repeatable {
  readonly bearer: string;
  readonly key: string | undefined;
}

/** `request` is all that must be the same for a second request to be a repeat. */
export function requestKey({ bearer, key }: Repeatable, request: object): RequestKey | undefined {
  if (key === undefined) return undefined;
  return { hash: hashSecret(`${bearer} ${key}`), fingerprint: hashSecret(stableStringify(request)) };
}

/**
 * The claim token of one request, by deployment. With a key it is derived from the caller's own secret, so any
 * replica can give a repeat the same token although none is stored.
 */
export function claimTokens({ bearer, key }: Repeatable): (deploymentId: string) => string {
  if (key !== undefined)
    return (id) => `slc_${createHmac('sha256', bearer).update(`${id} ${key}`).digest('base64url')}`;
  const random = `slc_${randomUUID()}`;
  return () => random;
}
