import { Controller } from '@nestjs/common';
import { createHmac } from 'node:crypto';
import type { ClaimKey } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import type { Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';

/** Each job of a pipeline has its own JWT, so none of those can encrypt the claim that the jobs pass along. */
@Controller()
export class ClaimKeyController {
  private secret: string | undefined;

  constructor(private readonly database: Database) {}

  @Endpoint('getClaimKey')
  async get({ principal }: Call<'getClaimKey'>): Promise<ClaimKey> {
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
