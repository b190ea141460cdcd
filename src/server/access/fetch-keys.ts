import type { JWK } from 'jose';
import { z } from 'zod';
import { isSecureUrl } from '../../config/fields.js';

const TIMEOUT_MS = 10_000;

/** With any other, such as `none` or `HS256`, a public key would be enough to sign. */
export const PUBLIC_KEY_ALGORITHM = /^([REP]S(256|384|512)|EdDSA|Ed25519)$/;

export interface PublishedKeys {
  readonly keys: readonly JWK[];
  /** Those with which the provider says that it signs. */
  readonly algorithms: readonly string[];
}

const Discovery = z.object({
  issuer: z.string(),
  jwks_uri: z.url(),
  id_token_signing_alg_values_supported: z.array(z.string()).default(['RS256']),
});
const KeySet = z.object({
  keys: z
    .array(z.looseObject({ kty: z.string() }))
    .min(1)
    .max(100),
});

/** Finds an issuer's keys by OpenID Connect discovery. An error's message says what went wrong, for the log. */
export async function fetchKeys(issuer: string, stopping: AbortSignal): Promise<PublishedKeys> {
  const signal = AbortSignal.any([stopping, AbortSignal.timeout(TIMEOUT_MS)]);
  const address = new URL(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
  const discovery = await fetchJson(address, Discovery, signal);
  if (discovery.issuer !== issuer) throw new Error(`${address.href} gives the issuer as ${discovery.issuer}`);
  const keysAt = new URL(discovery.jwks_uri);
  if (!isSecureUrl(keysAt)) throw new Error(`its keys are at ${keysAt.href}, which does not use https`);
  const { keys } = await fetchJson(keysAt, KeySet, signal);
  const algorithms = discovery.id_token_signing_alg_values_supported;
  return { keys, algorithms: algorithms.filter((algorithm) => PUBLIC_KEY_ALGORITHM.test(algorithm)) };
}

async function fetchJson<Value>(url: URL, schema: z.ZodType<Value>, signal: AbortSignal): Promise<Value> {
  try {
    const response = await fetch(url, {
      signal,
      redirect: 'manual',
      headers: { accept: 'application/json' },
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return schema.parse(JSON.parse(text));
  } catch (error) {
    // `fetch` wraps the system's error.
    const cause = ((error as Error).cause ?? error) as Error;
    const why = error instanceof z.ZodError ? z.prettifyError(error) : cause.message;
    throw new Error(`${url.href}: ${why}`, { cause: error });
  }
}
