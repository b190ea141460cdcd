import { Controller, HttpCode, Post, Req } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Config } from '../../config/config.js';
import type { LoginCode, LoginTerms } from '../../contract/index.js';
import { Database } from '../../database/database.js';
import { Clock } from '../../runtime/clock.js';
import { hashSecret } from '../../runtime/ids.js';
import { Refusal } from '../http/refusal.js';
import { NoFields } from '../http/validate.js';
import { Log } from '../observability/log.js';
import { AnonymousCalls } from './anonymous-calls.js';
import { LoginCodes, plainCode } from './login-codes.js';
import { attachToken, readLoginKey } from './session-table.js';
import { type Session, Sessions } from './sessions.js';

const CodeBody = z.strictObject({ code: z.string().max(100).transform(plainCode) });

/** `shiplock login`. The terminal makes its own token, which becomes a session when a person confirms its code. */
@Controller('auth/login')
@ApiExcludeController()
export class LoginController {
  constructor(
    private readonly config: Config,
    private readonly calls: AnonymousCalls,
    private readonly sessions: Sessions,
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  @Post('start')
  @HttpCode(200)
  async start(@Req() request: FastifyRequest): Promise<LoginCode> {
    const { token } = this.calls.read(request, NoFields);
    if (!this.config.identity.some(({ clientId }) => clientId))
      throw new Refusal(
        'forbidden',
        'This server has no identity provider with which people can sign in. Set SHIPLOCK_TOKEN to an API token.',
      );
    return { code: (await this.codes()).issue(token), url: `${this.config.publicUrl}/login` };
  }

  @Post('terms')
  @HttpCode(200)
  async terms(@Req() request: FastifyRequest): Promise<LoginTerms> {
    const { provider } = await this.browserSession(this.calls.read(request, NoFields).token);
    return { hours: provider.sessionHours };
  }

  @Post('confirm')
  @HttpCode(200)
  async confirm(@Req() request: FastifyRequest): Promise<object> {
    const { token, body } = this.calls.read(request, CodeBody);
    const { provider, claims, principal } = await this.browserSession(token);
    if (!(await this.codes()).isCurrent(body.code))
      throw new Refusal(
        'not_found',
        'That code is mistyped or has expired. Check it, or run "shiplock login" again.',
      );
    if ((await this.sessions.begin(provider, claims, { loginCode: body.code })) !== principal.name)
      throw new Refusal('forbidden', 'Someone else has confirmed that code. Run "shiplock login" again.');
    this.log.info({ requestId: request.id, principal: principal.name }, 'confirmed a login');
    return {};
  }

  @Post('poll')
  @HttpCode(200)
  async poll(@Req() request: FastifyRequest): Promise<{ confirmed: boolean }> {
    const { token, body } = this.calls.read(request, CodeBody);
    if (!(await this.codes()).belongsTo(body.code, token))
      throw new Refusal('unauthenticated', 'The code was not confirmed in time. Run "shiplock login" again.');
    return { confirmed: await attachToken(this.database, hashSecret(body.code), hashSecret(token)) };
  }

  /** A terminal that could confirm codes could renew itself for ever, without the provider being asked. */
  private async browserSession(token: string): Promise<Session> {
    const session = await this.sessions.require(token);
    if (session.stored.loginCodeHash !== null)
      throw new Refusal('forbidden', 'Only someone who has signed in to the dashboard can confirm a code.');
    return session;
  }

  private async codes(): Promise<LoginCodes> {
    return new LoginCodes(await readLoginKey(this.database), this.clock.now());
  }
}
