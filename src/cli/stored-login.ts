import { hash, randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { isSessionToken } from '../contract/session-token.js';
import { CliError, EXIT } from './exit.js';

export interface StoredLogin {
  /** The principal. */
  readonly name: string;
  readonly token: string;
  /** Those that it replaced. A running deploy may still use one, so they end only at the logout. */
  readonly earlierTokens: readonly string[];
}

/** One spelling for each server. The scheme, the port and the path all count. */
function serverOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/+$/, '');
}

/** A file for each server, so that no token can be sent to another, and two logins at once lose nothing. */
function fileOf(url: string): string {
  const folder =
    process.env.SHIPLOCK_LOGIN_DIR || join(envPaths('shiplock', { suffix: '' }).config, 'logins');
  return join(folder, `${hash('sha256', serverOf(url)).slice(0, 32)}.json`);
}

/** A file that cannot be read counts as none, as in a container whose user has no home. The next login replaces it. */
export function readLogin(url: string): StoredLogin | undefined {
  try {
    const login = JSON.parse(readFileSync(fileOf(url), 'utf8')) as StoredLogin;
    return [login.token, ...login.earlierTokens].every(isSessionToken) ? login : undefined;
  } catch {
    return undefined;
  }
}

/** For a command that runs for long: it follows a new login of the same person, and never becomes someone else. */
export function loginToken(url: string): ((() => string) & { readonly latest: string }) | undefined {
  const first = readLogin(url);
  if (!first) return undefined;
  const token = (): string => {
    const stored = readLogin(url);
    if (stored?.name === first.name) token.latest = stored.token;
    return token.latest;
  };
  token.latest = first.token;
  return token;
}

export function writeLogin(url: string, login: StoredLogin): void {
  const file = fileOf(url);
  // A running command may read the file at any moment, so it appears whole.
  const draft = `${file}.${randomUUID()}`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(draft, `${JSON.stringify({ server: serverOf(url), ...login })}\n`, {
      mode: 0o600,
      flag: 'wx',
    });
    renameSync(draft, file);
  } catch (error) {
    throw new CliError(
      `Cannot write ${file} (${(error as NodeJS.ErrnoException).code}). Set SHIPLOCK_LOGIN_DIR to a folder of your own.`,
      EXIT.failed,
    );
  }
}

export function removeLogin(url: string): void {
  rmSync(fileOf(url), { force: true });
}
