import { createHmac } from 'node:crypto';
import * as oidc from 'openid-client';
import type { Config } from '../../config/config.js';
import { claimsIn } from '../../config/grants.js';
import type { Provider } from '../../config/identity.js';
import { LIMITS, shorten } from '../../contract/index.js';
import type { Clock } from '../../runtime/clock.js';
import type { Claims } from '../access/grants.js';
import { Refusal } from '../http/refusal.js';
import type { Log } from '../observability/log.js';

const TIMEOUT_SECONDS = 5;
/** Short, so that a provider which is down is reported here, and not by the browser's own error page. */
const DISCOVERY_MS = 10_000;
const FAILED_DISCOVERY_MS = 2000;

/** The authorization code flow with one provider. It keeps nothing between its two steps. */
export class ProviderClient {
  private readonly redirectUri: string;
  private discovery: { readonly result: Promise<oidc.Configuration>; until: number } | undefined;

  constructor(
    readonly provider: Provider,
    private readonly config: Config,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    // With an address for each provider, one provider cannot be sent a code of another.
    this.redirectUri = `${config.publicUrl}/sign-in/${provider.name}/callback`;
  }

  /** `secret` is the browser's own, and never reaches an address. */
  async authorizationUrl(secret: string, askAgain: boolean): Promise<string> {
    const client = await this.discover();
    const { pkceCodeVerifier, expectedState, expectedNonce } = this.checksOf(secret);
    // Some providers refuse a scope that they do not know.
    const groups = client.serverMetadata().scopes_supported?.includes('groups') ? ['groups'] : [];
    const scopes = new Set(['openid', ...(this.provider.scopes ?? ['email', 'profile', ...groups])]);
    return oidc.buildAuthorizationUrl(client, {
      redirect_uri: this.redirectUri,
      scope: [...scopes].join(' '),
      state: expectedState,
      nonce: expectedNonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(pkceCodeVerifier),
      code_challenge_method: 'S256',
      ...(askAgain && { prompt: 'login' }),
    }).href;
  }

  /** `callback` is the path and query to which the provider sent the browser. */
  async verifiedClaims(secret: string, callback: string): Promise<Claims> {
    const url = new URL(this.redirectUri);
    const checks = this.checksOf(secret);
    const [path = ''] = callback.split('?', 1);
    url.search = callback.slice(path.length);
    if (path !== url.pathname || url.searchParams.get('state') !== checks.expectedState)
      throw new Refusal('unauthenticated', 'That sign-in did not begin in this tab. Sign in again.');
    const client = await this.discover();
    try {
      const tokens = await oidc.authorizationCodeGrant(client, url, checks);
      const claims = tokens.claims()!;
      // Many providers leave names and groups out of the ID token.
      const isIncomplete = claimsUsedBy(this.provider).some((name) => !Object.hasOwn(claims, name));
      if (!isIncomplete || !client.serverMetadata().userinfo_endpoint) return claims;
      return { ...(await oidc.fetchUserInfo(client, tokens.access_token, claims.sub)), ...claims };
    } catch (error) {
      throw this.refusalFor(error);
    }
  }

  private checksOf(secret: string): Record<'pkceCodeVerifier' | 'expectedState' | 'expectedNonce', string> {
    const derive = (use: string): string =>
      createHmac('sha256', secret).update(`${use} ${this.provider.name}`).digest('base64url');
    return {
      pkceCodeVerifier: derive('verifier'),
      expectedState: derive('state'),
      expectedNonce: derive('nonce'),
    };
  }

  private discover(): Promise<oidc.Configuration> {
    const now = this.clock.steadyNow();
    if (this.discovery && now < this.discovery.until) return this.discovery.result;
    const discovery = {
      until: now + DISCOVERY_MS,
      result: this.readDiscovery().catch((error: unknown) => {
        discovery.until = this.clock.steadyNow() + FAILED_DISCOVERY_MS;
        throw this.unavailable(error);
      }),
    };
    this.discovery = discovery;
    return this.discovery.result;
  }

  private readDiscovery(): Promise<oidc.Configuration> {
    const { issuer, clientId, clientSecretEnv } = this.provider;
    const url = new URL(issuer);
    const secret = clientSecretEnv && this.config.variable(clientSecretEnv);
    return oidc.discovery(url, clientId!, undefined, secret ? clientAuthentication(secret) : oidc.None(), {
      timeout: TIMEOUT_SECONDS,
      // The configuration allows http only on loopback.
      execute: [
        oidc.enableNonRepudiationChecks,
        ...(url.protocol === 'http:' ? [oidc.allowInsecureRequests] : []),
      ],
    });
  }

  private refusalFor(error: unknown): Refusal {
    const { name } = this.provider;
    const isAnswer =
      error instanceof oidc.AuthorizationResponseError || error instanceof oidc.ResponseBodyError;
    if (!isAnswer || ['server_error', 'temporarily_unavailable'].includes(error.error))
      return this.unavailable(error);
    if (error.error === 'invalid_grant')
      return new Refusal('unauthenticated', 'That sign-in has been used or has expired. Sign in again.');
    const cause = shorten(
      [error.error, error.error_description].filter(Boolean).join(': '),
      LIMITS.labelLength,
    );
    this.log.warn({ provider: name, cause }, 'an identity provider refused a sign-in');
    const code = error.error === 'access_denied' ? 'forbidden' : 'unauthenticated';
    return new Refusal(code, `"${name}" refused the sign-in (${cause}).`);
  }

  private unavailable(err: unknown): Refusal {
    const { name } = this.provider;
    this.log.warn({ provider: name, cause: causeOf(err) }, 'an identity provider gave no valid answer');
    return new Refusal(
      'provider_unavailable',
      `"${name}" gave no valid answer, and Shiplock's log has the cause. Try again shortly, or use an API token.`,
      { retryAfterSeconds: FAILED_DISCOVERY_MS / 1000 },
    );
  }
}

/** Only messages and codes: the library's errors also carry the provider's answer, and so its tokens. */
function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return error instanceof Response ? `HTTP ${error.status}` : '';
  const challenge =
    error instanceof oidc.WWWAuthenticateChallengeError ? error.cause[0]?.parameters.error : '';
  return [error.message, challenge, causeOf(error.cause)].filter(Boolean).join(': ');
}

/** Providers differ in how they decode the Basic header, so the body is used wherever it is offered. */
function clientAuthentication(secret: string): oidc.ClientAuth {
  return (server, ...rest) => {
    const mayPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (mayPost ? oidc.ClientSecretPost(secret) : oidc.ClientSecretBasic(secret))(server, ...rest);
  };
}

function claimsUsedBy({ subjectClaim, actorClaim = subjectClaim, grants }: Provider): string[] {
  const inGrants = grants.flatMap(({ when, projects = [], environments = [], teams = [] }) => [
    ...Object.keys(when),
    ...claimsIn([...projects, ...environments, ...teams]),
  ]);
  return [subjectClaim, actorClaim, ...inGrants];
}
