import { Injectable } from '@nestjs/common';
import { type Principal } from '../../contract/index.js';
import { ADMIN_PRINCIPAL } from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { hashSecret } from '../../runtime/ids.js';
import { Control } from '../control/control.js';
import { Refusal } from '../http/refusal.js';
import { AdminToken } from './admin-token.js';
import { Principals } from './principals.js';

export const ADMIN: Principal = {
  name: ADMIN_PRINCIPAL,
  role: 'admin',
  projects: null,
  environments: null,
  expiresAt: null,
};

@Injectable()
export class Authenticator {
  private readonly adminHash: string;

  constructor(
    adminToken: AdminToken,
    private readonly control: Control,
    private readonly principals: Principals,
    private readonly clock: Clock,
  ) {
    this.adminHash = hashSecret(adminToken.secret);
  }

  /** Who holds a token, by the control copy as it stands. Hashes are compared, so timing tells nothing of a secret. */
  identify(bearer: string, evenIfExpired = false): Principal | undefined {
    const hash = hashSecret(bearer);
    if (hash === this.adminHash) return ADMIN;
    const token = this.control.state.tokensByHash.get(hash);
    const principal = token && this.principals.ofToken(token);
    return principal && !evenIfExpired && hasExpired(principal, this.clock.now()) ? undefined : principal;
  }

  /** For a request that has waited, and whose token may have ended since it came. */
  async requireStillValid(bearer: string): Promise<void> {
    await this.control.whenFresh();
    if (!this.identify(bearer)) throw unknownToken();
  }
}

export function hasExpired({ expiresAt }: Principal, now: number): boolean {
  return expiresAt !== null && Date.parse(expiresAt) <= now;
}

export function unknownToken(): Refusal {
  return new Refusal('unauthenticated', 'The token is unknown, expired or revoked.');
}
