// A handle holds a claim token, and CI systems show what passes between jobs in their logs. So it is encrypted.
import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from 'node:crypto';
import type { Claim, Deployment } from '../client/index.js';
import { isJwt } from '../contract/jwt.js';
import { connect, type ConnectOptions, credentials } from './connect.js';
import { CliError, EXIT } from './exit.js';

export type HandedClaim = Pick<Deployment, 'project' | 'id' | 'fence'> & Pick<Claim, 'claimToken'>;

const PREFIX = 'slc_';
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 16;
const TAG_BYTES = 16;

/** It holds the number of secrets, and then an encrypted copy of the claim for each, so any one of them opens it. */
export function createHandle({ deployment, claimToken }: Claim, secrets: readonly string[]): string {
  const { project, id, fence } = deployment;
  const content = JSON.stringify({ project, id, fence, claimToken } satisfies HandedClaim);
  const copies = secrets.map((secret) => encrypt(content, secret));
  return PREFIX + Buffer.concat([Buffer.of(copies.length), ...copies]).toString('base64url');
}

export async function openHandle(text: string, options: ConnectOptions): Promise<HandedClaim> {
  const handle = text.trim();
  if (handle === '')
    throw new CliError(
      'The handle is empty. Either `shiplock claim` got no claim, or its output did not reach this job.',
    );
  const bytes = Buffer.from(handle.slice(PREFIX.length), 'base64url');
  const [count = 0] = bytes;
  const copyBytes = Math.floor((bytes.length - 1) / count);
  if (!handle.startsWith(PREFIX) || count === 0 || copyBytes <= NONCE_BYTES + TAG_BYTES)
    throw new CliError(`That is not a handle. \`shiplock claim\` prints one, which starts with ${PREFIX}.`);
  for await (const secret of handleSecrets(options)) {
    for (let start = 1; start + copyBytes <= bytes.length; start += copyBytes) {
      const content = decrypt(bytes.subarray(start, start + copyBytes), secret);
      if (content) return JSON.parse(content) as HandedClaim;
    }
  }
  throw new CliError(
    'The handle is damaged, or was made with another key. Every job needs the same principal, as `shiplock whoami` shows it, or the same SHIPLOCK_CLAIM_KEY.',
    EXIT.unauthorised,
  );
}

/**
 * What a later job of the pipeline may know. The server's key is the same for every JWT or rotated secret of a principal.
 * An API token that has expired does not get that key, and can still report a result, so it is a secret too.
 */
export async function* handleSecrets(options: ConnectOptions): AsyncIterable<string, void, void> {
  const given = process.env.SHIPLOCK_CLAIM_KEY?.trim();
  if (given) return yield given;
  const { token } = credentials(options);
  if (typeof token === 'string' && !isJwt(token.trim())) yield token.trim();
  yield (await connect(options).getClaimKey()).key;
}

function encrypt(content: string, secret: string): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, keyFor(nonce, secret), nonce);
  const encrypted = Buffer.concat([cipher.update(content), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), encrypted]);
}

function decrypt(bytes: Buffer, secret: string): string | undefined {
  const nonce = bytes.subarray(0, NONCE_BYTES);
  const decipher = createDecipheriv(CIPHER, keyFor(nonce, secret), nonce);
  decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
  try {
    return Buffer.concat([
      decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)),
      decipher.final(),
    ]).toString();
  } catch {
    return undefined;
  }
}

/** The hash is slow, because a handle in a public log would let anyone test guesses at a weak secret. */
function keyFor(salt: Buffer, secret: string): Buffer {
  return scryptSync(secret, salt, 32);
}
