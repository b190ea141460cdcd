import { hash, randomUUID } from 'node:crypto';

/** The time comes first so that new ids land together in an index; 48 random bits tell apart those of one millisecond. */
export function newId(prefix: 'dep' | 'req'): string {
  return `${prefix}_${Date.now().toString(36)}${randomUUID().slice(-12)}`;
}

/** What is stored in place of a secret. The secrets are random, so a fast hash is enough. */
export function hashSecret(secret: string): string {
  return hash('sha256', secret, 'base64url');
}
