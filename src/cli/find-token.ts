import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { Api } from '../client/api.js';
import { hasCode } from '../client/errors.js';
import { githubToken } from '../client/github-token.js';
import { isLoopback } from '../client/proxy.js';
import type { TokenFunction } from '../client/token-source.js';
import { CliError, EXIT } from './exit.js';
import { loginToken } from './stored-login.js';

/** A token function that also shows the last token that it gave. */
export type RenewedToken = TokenFunction & { latest: string };

/** One for the process, so that all its connections share each JWT. */
let jobToken: RenewedToken | undefined;

/** `SHIPLOCK_TOKEN`, or else the first of: a GitHub job's JWT, a person's login, the admin token of a local server. */
export function findToken(url: string, headers: Record<string, string>): string | RenewedToken {
  const { SHIPLOCK_TOKEN: given, ACTIONS_ID_TOKEN_REQUEST_URL: canAskGithub } = process.env;
  if (given) return given;
  if (canAskGithub) return (jobToken ??= keepingLatest(ofGithubJob(url, headers)));
  const login = loginToken(url);
  if (login) return login;
  const local = localAdminToken(new URL(url));
  if (typeof local === 'string') return local;
  const permission = process.env.GITHUB_ACTIONS
    ? ' To sign in without a secret, give the job the permission "id-token: write", which pull requests from forks never get.'
    : '';
  throw new CliError(local.missing + permission, EXIT.unauthorised);
}

function keepingLatest(get: TokenFunction): RenewedToken {
  const token: RenewedToken = Object.assign(async () => (token.latest = await get()), { latest: '' });
  return token;
}

function ofGithubJob(url: string, headers: Record<string, string>): TokenFunction {
  const jwt = githubToken(process.env.SHIPLOCK_AUDIENCE?.trim() || url.replace(/\/+$/, ''));
  const admin = localAdminToken(new URL(url));
  if (typeof admin !== 'string') return jwt;
  // A job can run a server of its own, which knows no provider, and have the permission for another purpose.
  let isAccepted: boolean | undefined;
  return async () => {
    isAccepted ??= await new Api({ url, headers, token: jwt, retryMs: 0 }).whoami().then(
      () => true,
      (error: unknown) => {
        if (hasCode(error, 'unauthenticated') && error.problem?.field === 'iss') return false;
        throw error;
      },
    );
    return isAccepted ? jwt() : admin;
  };
}

/** The token that a server on this machine was given, or wrote at its first start. It never leaves the machine. */
function localAdminToken(url: URL): string | { missing: string } {
  if (!isLoopback(url))
    return { missing: `Set SHIPLOCK_TOKEN to an API token of ${url.origin}, or run \`shiplock login\`.` };
  if (process.env.SHIPLOCK_ADMIN_TOKEN?.trim()) return process.env.SHIPLOCK_ADMIN_TOKEN;
  const file = join(
    process.env.SHIPLOCK_DATA_DIR || envPaths('shiplock', { suffix: '' }).data,
    'admin-token',
  );
  try {
    return readFileSync(file, 'utf8').trim();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return {
      missing: `No API token: set SHIPLOCK_TOKEN, run \`shiplock login\`, or start \`shiplock serve\`, which writes ${file} (${code}).`,
    };
  }
}
