import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import type { CreatedToken } from '../../contract/index.js';
import { isoTime } from '../../domain/index.js';
import { Clock } from '../../runtime/clock.js';
import { ADMIN } from '../access/authenticator.js';
import { CreateToken } from '../access/tokens.commands.js';
import { byDeadline, newDeadline } from '../deadline.js';
import { Refusal } from '../http/refusal.js';
import { hashSecret } from '../ids.js';

const LINK_MINUTES = 10;
const SESSION_MS = 30 * 24 * 3600 * 1000;

/**
 * The link that signs in the first user. Server output may end up in a log system, so the link works once, briefly and
 * only in this process, and buys a token that shows in the audit log and can be revoked: never the admin token.
 */
@Injectable()
export class SignInLink {
  private pending: { readonly codeHash: string; readonly expiresAt: number } | undefined;

  constructor(
    private readonly commands: CommandBus,
    private readonly clock: Clock,
  ) {}

  /** The code is in the fragment, which a browser sends to no server or proxy. */
  issue(serverUrl: string): { url: string; minutes: number } {
    const code = randomBytes(24).toString('base64url');
    this.pending = { codeHash: hashSecret(code), expiresAt: this.clock.now() + LINK_MINUTES * 60_000 };
    const origin = serverUrl.replace(/\/\/(0\.0\.0\.0|\[::\]):/, '//localhost:');
    return { url: `${origin}/#sign-in=${code}`, minutes: LINK_MINUTES };
  }

  async redeem(code: string, requestId: string): Promise<CreatedToken> {
    const now = this.clock.now();
    if (this.pending?.codeHash !== hashSecret(code) || this.pending.expiresAt <= now)
      throw new Refusal('unauthenticated', 'This sign-in link has been used or has expired.');
    this.pending = undefined;

    const caller = { principal: ADMIN, requestId, deadline: newDeadline() };
    const name = `dashboard-${randomBytes(3).toString('hex')}`;
    const command = new CreateToken(caller, { name, role: 'admin', expiresAt: isoTime(now + SESSION_MS) });
    const created = await byDeadline(this.commands.execute(command), caller.deadline);
    if (created instanceof Refusal) throw created;
    return created;
  }
}
