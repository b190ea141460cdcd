import { Injectable } from '@nestjs/common';
import { isDeepStrictEqual } from 'node:util';
import { type Principal } from '../../contract/index.js';
import { isSessionToken } from '../../contract/session-token.js';
import { ADMIN_PRINCIPAL, type Scope } from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { hashSecret } from '../../runtime/ids.js';
import { Control } from '../control/control.js';
import { Refusal } from '../http/refusal.js';
import { Sessions } from '../sign-in/sessions.js';
import { AdminToken } from './admin-token.js';
import { Principals } from './principals.js';
import { ProviderJwts } from './provider-jwts.js';

export const ADMIN: Principal = {
  name: ADMIN_PRINCIPAL,
  role: 'admin',
  projects: null,
  environments: null,
  expiresAt: null,
};

export type Identified = Principal | undefined | Promise<Principal | undefined>;

@Injectable()
export class Authenticator {
  private readonly adminHash: string;

  constructor(
    adminToken: AdminToken,
    private readonly control: Control,
    private readonly principals: Principals,
    private readonly jwts: ProviderJwts,
    private readonly sessions: Sessions,
    private readonly clock: Clock,
  ) {
    this.adminHash = hashSecret(adminToken.secret);
  }

  /**
   * Who holds a bearer token. For an API token it goes by the control copy as it stands, and gives nothing if that has
   * no such token. For a JWT or a session it throws a refusal that says what is wrong.
   */
  identify(bearer: string, evenIfExpired = false): Identified {
    const cached = this.jwts.identifyCached(bearer, evenIfExpired);
    if (cached) return cached;
    // Hashes are compared, so timing tells nothing of a secret.
    const hash = hashSecret(bearer);
    if (hash === this.adminHash) return ADMIN;
    const token = this.control.state.tokensByHash.get(hash);
    if (!token) return (isSessionToken(bearer) ? this.sessions : this.jwts).identify(bearer, evenIfExpired);
    return evenIfExpired || !hasExpired(token, this.clock.now()) ? this.principals.ofToken(token) : undefined;
  }

  /** Whether the token still stands, and has not lost one of `projects` to an erasure. */
  async isValid(bearer: string, { projects }: Scope): Promise<boolean> {
    try {
      const principal = await this.identify(bearer);
      return principal !== undefined && isDeepStrictEqual(principal.projects, projects);
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
  }

  /** For a request that has waited, and whose token may have ended since it came. */
  async requireStillValid(bearer: string): Promise<void> {
    await this.control.whenFresh();
    if (!(await this.identify(bearer))) throw unknownToken();
  }
}

export function hasExpired({ expiresAt }: Principal, now: number): boolean {
  return expiresAt !== null && Date.parse(expiresAt) <= now;
}

export function unknownToken(): Refusal {
  return new Refusal('unauthenticated', 'The token is unknown, expired or revoked.');
}
