// It loads nothing, so clients can use it without paying for zod.
const PREFIX = 'sls_';
const SESSION_TOKEN = new RegExp(`^${PREFIX}[0-9a-f]{64}$`);

export function newSessionToken(): string {
  const bytes = [...crypto.getRandomValues(new Uint8Array(32))];
  return PREFIX + bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Whether it stands for a person who signed in, and is no API token or JWT. */
export function isSessionToken(token: string): boolean {
  return SESSION_TOKEN.test(token);
}
