import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { createHmac, randomBytes } from 'node:crypto';
import { lastAuditId } from '../../../projections/audit/log.js';
import { wasTokenRevoked } from '../../../projections/audit/queries.js';
import { ViewRunner } from '../../../projections/runner.js';
import { type CreatedToken, LIMITS, type Principal, type SignInCode } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { findToken, isoTime } from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { hashSecret } from '../../runtime/ids.js';
import { AdminToken } from '../access/admin-token.js';
import { ADMIN, hasExpired } from '../access/authenticator.js';
import { createToken } from '../access/create-token.js';
import { Principals } from '../access/principals.js';
import { managesTokens } from '../access/scope.js';
import { Control } from '../control/control.js';
import { byDeadline, newDeadline } from '../http/deadline.js';
import { Refusal } from '../http/refusal.js';

const SESSION_MS = 30 * 24 * 3600 * 1000;

type Claims = [tokenName: string, issuer: string, expiresAt: number];

const spent = (): Refusal =>
  new Refusal(
    'unauthenticated',
    'This sign-in link has been used or has expired. "shiplock dashboard" prints a new one.',
  );

/**
 * Links that sign an admin in. A link may end up in a log system, so it works once and briefly, and buys a token that
 * shows in the audit log and can be revoked: never the admin token. Its code is signed, so that any replica can redeem
 * it. The code names the token that it buys, and no two tokens can have one name.
 */
@Injectable()
export class SignInLink {
  constructor(
    private readonly commands: CommandBus,
    private readonly clock: Clock,
    private readonly adminToken: AdminToken,
    private readonly control: Control,
    private readonly principals: Principals,
    private readonly views: ViewRunner,
    private readonly database: Database,
  ) {}

  issue(issuer: Principal = ADMIN): SignInCode {
    const expiresAt = this.clock.now() + LIMITS.signInMinutes * 60_000;
    const claims: Claims = [`dashboard-${randomBytes(4).toString('hex')}`, issuer.name, expiresAt];
    return {
      code: this.signed(Buffer.from(JSON.stringify(claims)).toString('base64url')),
      expiresAt: isoTime(expiresAt),
    };
  }

  /** Whether nothing has happened yet. A start that failed may have made the admin token, so that cannot tell. */
  async isFirstUse(): Promise<boolean> {
    await this.views.catchUp();
    return (await lastAuditId(this.database)) === 0;
  }

  async redeem(code: string, requestId: string): Promise<CreatedToken> {
    const [payload = ''] = code.split('.');
    if (hashSecret(code) !== hashSecret(this.signed(payload))) throw spent();
    const claims = JSON.parse(Buffer.from(payload, 'base64url').toString()) as Claims;
    const deadline = newDeadline();
    return byDeadline(this.createToken(claims, requestId, deadline), deadline);
  }

  private async createToken(
    [name, issuer, expiresAt]: Claims,
    requestId: string,
    deadline: number,
  ): Promise<CreatedToken> {
    await Promise.all([this.control.confirm(), this.views.catchUp()]);
    const now = this.clock.now();
    const principal = issuer === ADMIN.name ? ADMIN : this.tokenActingAs(issuer);
    if (!principal || !managesTokens(principal)) throw spent();
    if (expiresAt <= now || hasExpired(principal, now)) throw spent();
    // Revoking a token frees its name.
    if (await wasTokenRevoked(this.database, name)) throw spent();

    const body = { name, role: 'admin', expiresAt: isoTime(now + SESSION_MS) } as const;
    return createToken(this.commands, { principal, requestId, deadline }, body).catch((error: unknown) => {
      throw error instanceof Refusal ? spent() : error;
    });
  }

  private tokenActingAs(name: string): Principal | undefined {
    // A token that is named like a team or a provider's principal acts as `token:NAME`.
    const token = findToken(this.control.state, name.replace(/^token:/, ''));
    return token && this.principals.ofToken(token);
  }

  private signed(payload: string): string {
    const hmac = createHmac('sha256', this.adminToken.secret).update(`sign-in ${payload}`);
    return `${payload}.${hmac.digest().subarray(0, 18).toString('base64url')}`;
  }
}
