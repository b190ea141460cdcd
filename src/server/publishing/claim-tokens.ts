import { createHmac, randomUUID } from 'node:crypto';
import stableStringify from 'safe-stable-stringify';
import type { Accepted, PresentedKey } from '../../domain/index.js';
import { hashSecret } from '../../runtime/ids.js';

/** What makes a request repeatable: its `Idempotency-Key`, if it has one, and the API token that sent it. */
interface Repeatable {
  readonly bearer: string;
  readonly idempotencyKey: string | undefined;
}

/**
 * The secrets of one request for a claim. With a key, the claim token is derived from that key and a stored salt, so
 * any replica can give a repeat the same token although neither the token nor the key is stored.
 */
export class ClaimSecrets {
  private readonly random = randomUUID();

  constructor(private readonly from: Repeatable) {}

  /** `request` is all that must be the same for a second request to be a repeat. */
  key(request: object): PresentedKey | undefined {
    const { bearer, idempotencyKey: key } = this.from;
    if (key === undefined) return undefined;
    return {
      stored: { hash: hashSecret(key), fingerprint: hashSecret(stableStringify(request)), salt: this.random },
      formerHash: hashSecret(`${bearer} ${key}`),
    };
  }

  token(deploymentId: string, repeats?: Accepted['repeats']): string {
    const { bearer, idempotencyKey: key } = this.from;
    if (key === undefined) return `slc_${this.random}`;
    const salt = repeats ? (repeats.salt ?? bearer) : this.random;
    return `slc_${createHmac('sha256', salt).update(`${deploymentId} ${key}`).digest('base64url')}`;
  }
}
