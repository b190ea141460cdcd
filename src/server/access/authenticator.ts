import { Injectable } from '@nestjs/common';
import type { FastifyInstance, FastifyRequest, onRequestHookHandler } from 'fastify';
import { type Principal, Role, type Route } from '../../contract/index.js';
import { Clock } from '../../runtime/clock.js';
import { Refusal } from '../http/refusal.js';
import { hashSecret } from '../ids.js';
import { AdminTokenAgreement } from './admin-token-agreement.js';
import { AdminToken } from './admin-token.js';
import { Control } from './control.js';

export const ADMIN: Principal = {
  name: 'admin',
  role: 'admin',
  projects: null,
  environments: null,
  expiresAt: null,
};

declare module 'fastify' {
  interface FastifyRequest {
    principal: Principal | null;
    /** The API token as it was sent. */
    bearer: string;
    /** When the request came, by the shared clock. */
    arrivedAt: number;
    /** How long authentication waited for the store, which counts against the request's deadline. */
    waitedMs: number;
  }
}

@Injectable()
export class Authenticator {
  private readonly adminHash: string;

  constructor(
    adminToken: AdminToken,
    private readonly adminTokens: AdminTokenAgreement,
    private readonly control: Control,
    private readonly clock: Clock,
  ) {
    this.adminHash = hashSecret(adminToken.secret);
  }

  /** Guards every route of the contract, before its body is read. A `/v1` route outside the contract stops the start. */
  guard(fastify: FastifyInstance): void {
    fastify
      .decorateRequest('principal', null)
      .decorateRequest('bearer', '')
      .decorateRequest('arrivedAt', 0)
      .decorateRequest('waitedMs', 0);
    fastify.addHook('onRoute', (options) => {
      const { route } = (options.config ?? {}) as { route?: Route };
      if (route) options.onRequest = this.requireRole(route);
      else if (options.url.startsWith('/v1'))
        throw new Error(`${options.url} is not a route of the contract.`);
    });
  }

  /** Who holds a token, by the control copy as it stands. Hashes are compared, so timing tells nothing of a secret. */
  identify(bearer: string, evenIfExpired = false): Principal | undefined {
    const hash = hashSecret(bearer);
    const principal = hash === this.adminHash ? ADMIN : this.control.state.tokensByHash.get(hash);
    return principal && !evenIfExpired && hasExpired(principal, this.clock.now()) ? undefined : principal;
  }

  /** For a request that has waited, and whose token may have ended since it came. */
  async requireStillValid(bearer: string): Promise<void> {
    await this.control.whenFresh();
    if (!this.identify(bearer)) throw unknownToken();
  }

  private requireRole({ role, outlastsExpiry }: Route): onRequestHookHandler {
    const allowed = Role.options.slice(Role.options.indexOf(role));
    const admit = (request: FastifyRequest, principal: Principal | undefined): Refusal | undefined => {
      if (!principal) return this.adminTokens.refusal() ?? unknownToken();
      request.principal = principal;
      if (allowed.includes(principal.role)) return undefined;
      return new Refusal(
        'forbidden',
        `This needs the role ${role}, and the token "${principal.name}" has ${principal.role}.`,
      );
    };

    return (request, _reply, done) => {
      request.arrivedAt = this.clock.now();
      const bearer = /^bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
      if (!bearer)
        return done(
          new Refusal('unauthenticated', 'Send a token in the header "Authorization: Bearer <token>".'),
        );
      request.bearer = bearer;

      const refreshing = this.control.whenFresh();
      const principal = refreshing ? undefined : this.identify(bearer, outlastsExpiry);
      if (principal) return done(admit(request, principal));
      // A token that is unknown here may have been made on another replica a moment ago.
      const startedAt = performance.now();
      (refreshing ?? this.control.confirm()).then(() => {
        request.waitedMs = performance.now() - startedAt;
        done(admit(request, this.identify(bearer, outlastsExpiry)));
      }, done);
    };
  }
}

export function hasExpired({ expiresAt }: Principal, now: number): boolean {
  return expiresAt !== null && Date.parse(expiresAt) <= now;
}

export function unknownToken(): Refusal {
  return new Refusal('unauthenticated', 'The token is unknown, expired or revoked.');
}
