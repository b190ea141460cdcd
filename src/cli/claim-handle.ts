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

export function createHandle({ deployment, claimToken }: Claim, secret: string): string {
  const { project, id, fence } = deployment;
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, keyFor(nonce, secret), nonce);
  const content = JSON.stringify({ project, id, fence, claimToken } satisfies HandedClaim);
  const encrypted = Buffer.concat([cipher.update(content), cipher.final()]);
  return PREFIX + Buffer.concat([nonce, cipher.getAuthTag(), encrypted]).toString('base64url');
}

export async function openHandle(text: string, options: ConnectOptions): Promise<HandedClaim> {
  const handle = text.trim();
  if (handle === '')
    throw new CliError(
      'The handle is empty. Either `shiplock claim` got no claim, or its output did not reach this job.',
    );
  const bytes = Buffer.from(handle.slice(PREFIX.length), 'base64url');
  if (!handle.startsWith(PREFIX) || bytes.length <= NONCE_BYTES + TAG_BYTES)
    throw new CliError(`That is not a handle. \`shiplock claim\` prints one, which starts with ${PREFIX}.`);
  const nonce = bytes.subarray(0, NONCE_BYTES);
  const decipher = createDecipheriv(CIPHER, keyFor(nonce, await handleSecret(options)), nonce);
  decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
  try {
    const content = Buffer.concat([
      decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)),
      decipher.final(),
    ]);
    return JSON.parse(content.toString()) as HandedClaim;
  } catch {
    throw new CliError(
      'The handle is damaged, or was made with another key. Every job needs the same SHIPLOCK_TOKEN, a JWT of the same principal, or the same SHIPLOCK_CLAIM_KEY.',
      EXIT.unauthorised,
    );
  }
}

/** What all jobs of the pipeline know. Each job has a JWT of its own, so for those the server gives a secret. */
export async function handleSecret(options: ConnectOptions): Promise<string> {
  const given = process.env.SHIPLOCK_CLAIM_KEY?.trim();
  if (given) return given;
  const { token } = credentials(options);
  if (typeof token === 'string' && !isJwt(token.trim())) return token.trim();
  return (await connect(options).getClaimKey()).key;
}

/** The hash is slow, because a handle in a public log would let anyone test guesses at a weak secret. */
function keyFor(salt: Buffer, secret: string): Buffer {
  return scryptSync(secret, salt, 32);
}
