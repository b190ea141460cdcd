import { defaultTransport } from '#transport';
import { parseJson } from './connection.js';
import { messageOf, ShiplockError } from './errors.js';

const TIMEOUT_MS = 8000;
const USUAL_LIFETIME_SECONDS = 300;
/** Between these parts of its lifetime a JWT is renewed in the background. After them, a request waits for the renewal. */
const RENEW_AFTER = 0.5;
const WAIT_AFTER = 0.75;
const PAUSE_AFTER_FAILURE_MS = 1000;

interface Fetched {
  readonly jwt: string;
  /** A `performance.now()`, since the runner's clock may be wrong. */
  readonly askedAt: number;
  readonly lifetimeMs: number;
}

/**
 * A token function for a job of GitHub Actions that has the permission `id-token: write`. It fetches the job's JWT and
 * renews it. `audience` is the one in the server's configuration.
 */
export function githubToken(
  audience: string,
  variables: Readonly<Record<string, string | undefined>> = globalThis.process?.env ?? {},
): () => Promise<string> {
  const { ACTIONS_ID_TOKEN_REQUEST_URL: address = '', ACTIONS_ID_TOKEN_REQUEST_TOKEN: secret } = variables;
  if (!URL.canParse(address) || !secret)
    throw new ShiplockError(
      'unauthenticated',
      'GitHub gives this job no JWT. It needs the permission "id-token: write".',
    );
  const url = new URL(address);
  url.search += `${url.search ? '&' : ''}audience=${encodeURIComponent(audience)}`;

  let latest: Fetched | undefined;
  let failure: { readonly cause: string; readonly at: number } | undefined;
  let renewing: Promise<void> | undefined;
  const partUsed = (): number =>
    latest ? (performance.now() - latest.askedAt) / latest.lifetimeMs : Infinity;
  const renew = async (): Promise<void> => {
    try {
      latest = await fetchJwt(url, secret);
      failure = undefined;
    } catch (error) {
      failure = { cause: messageOf(error), at: performance.now() };
    }
  };

  return async () => {
    const mayAsk = !failure || performance.now() - failure.at >= PAUSE_AFTER_FAILURE_MS;
    if (partUsed() >= RENEW_AFTER && mayAsk) renewing ??= renew().finally(() => (renewing = undefined));
    if (partUsed() >= WAIT_AFTER) await renewing;
    if (latest && (!failure || partUsed() < 1)) return latest.jwt;
    throw new ShiplockError(
      'provider_unavailable',
      `Cannot get this job's JWT from GitHub (${failure?.cause}).`,
    );
  };
}

async function fetchJwt(url: URL, secret: string): Promise<Fetched> {
  const askedAt = performance.now();
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const headers = { authorization: `Bearer ${secret}`, accept: 'application/json' };
  const { status, body } = await defaultTransport({ method: 'GET', url, headers, signal });
  const decoder = new TextDecoder();
  let text = '';
  for await (const chunk of body) text += decoder.decode(chunk, { stream: true });
  if (status !== 200) throw new Error(`HTTP ${status}`);
  const jwt = (parseJson(text) as { value?: unknown } | null | undefined)?.value;
  if (typeof jwt !== 'string') throw new Error('its answer holds no token');

  const { decodeJwt } = await import('jose/jwt/decode');
  const { iat = NaN, exp = NaN } = decodeJwt(jwt);
  return { jwt, askedAt, lifetimeMs: 1000 * (exp > iat ? exp - iat : USUAL_LIFETIME_SECONDS) };
}
