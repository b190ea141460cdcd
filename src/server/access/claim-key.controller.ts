import { Controller } from '@nestjs/common';
import { createHmac } from 'node:crypto';
import type { ClaimKey } from '../../contract/index.js';
import { isSessionToken } from '../../contract/session-token.js';
import { Database } from '../../database/database.js';
import { Clock } from '../../runtime/clock.js';
import { readClaimKeySecret } from '../../store/backup/credentials.js';
import type { Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { hasExpired, unknownToken } from './authenticator.js';

/** A key for the claim that a pipeline's jobs pass along. Each job has its own JWT, and an API token can be rotated. */
@Controller()
export class ClaimKeyController {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  @Endpoint('getClaimKey')
  async get({ principal, bearer }: Call<'getClaimKey'>): Promise<ClaimKey> {
    // A person releases a claim with the session that got it. A job has a new JWT, and an old one may be in a log.
    if (hasExpired(principal, this.clock.now()) && !isSessionToken(bearer)) throw unknownToken();
    const secret = await readClaimKeySecret(this.database);
    return { key: createHmac('sha256', secret).update(principal.name).digest('base64url') };
  }
}
