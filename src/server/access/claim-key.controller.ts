import { Controller } from '@nestjs/common';
import { createHmac } from 'node:crypto';
import type { ClaimKey } from '../../contract/index.js';
import { isSessionToken } from '../../contract/session-token.js';
import { Database } from '../../database/database.js';
import { Clock } from '../../runtime/clock.js';
import type { Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { hasExpired, unknownToken } from './authenticator.js';

/** Each job of a pipeline has its own JWT, so none of those can encrypt the claim that the jobs pass along. */
@Controller()
export class ClaimKeyController {
  private secret: string | undefined;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  @Endpoint('getClaimKey')
  async get({ principal, bearer }: Call<'getClaimKey'>): Promise<ClaimKey> {
    // A person releases a claim with the session that got it. A job has a new JWT, and an old one may be in a log.
    if (hasExpired(principal, this.clock.now()) && !isSessionToken(bearer)) throw unknownToken();
    this.secret ??= await this.readSecret();
    return { key: createHmac('sha256', this.secret).update(principal.name).digest('base64url') };
  }

  private async readSecret(): Promise<string> {
    const [row] = await this.database.query<{ secret: string }>(
      'select secret from shiplock.claim_key_secret',
    );
    return row!.secret;
  }
}
