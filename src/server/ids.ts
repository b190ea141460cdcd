import { hash, randomUUID } from 'node:crypto';

let stampedAt = 0;
let stamp = '';

/** The time comes first so that new ids land together in an index; 48 random bits tell apart those of one millisecond. */
export function newId(prefix: 'dep' | 'req'): string {
  const now = Date.now();
  if (now !== stampedAt) stamp = (stampedAt = now).toString(36);
  return `${prefix}_${stamp}${randomUUID().slice(-12)}`;
}

export function newEventId(): string {
  // Node builds it from twenty pieces, which take 600 bytes for as long as it is kept. This joins them.
  return randomUUID().toLowerCase();
}

/** What is stored in place of a secret. The secrets are random, so a fast hash is enough. */
export function hashSecret(secret: string): string {
  return hash('sha256', secret, 'base64url');
}
