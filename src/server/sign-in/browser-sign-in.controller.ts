import { Controller, Get, Header, HttpCode, Post, Req } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Config } from '../../config/config.js';
import type { SignInOptions } from '../../contract/index.js';
import { newSessionToken } from '../../contract/session-token.js';
import { Clock } from '../../runtime/clock.js';
import { invalid } from '../http/refusal.js';
import { NoFields } from '../http/validate.js';
import { Log } from '../observability/log.js';
import { AnonymousCalls } from './anonymous-calls.js';
import { ProviderClient } from './provider-client.js';
import { Sessions } from './sessions.js';

const StartBody = z.strictObject({ provider: z.string(), askAgain: z.boolean().default(false) });
const FinishBody = z.strictObject({ provider: z.string(), callback: z.string() });

/** Signing in to the dashboard. The browser keeps one secret between the two steps, and the server keeps nothing. */
@Controller('auth')
@ApiExcludeController()
export class BrowserSignInController {
  private readonly clients: ReadonlyMap<string, ProviderClient>;

  constructor(
    private readonly config: Config,
    private readonly calls: AnonymousCalls,
    private readonly sessions: Sessions,
    private readonly log: Log,
    clock: Clock,
  ) {
    const providers = config.identity.filter(({ clientId }) => clientId);
    this.clients = new Map(
      providers.map((each) => [each.name, new ProviderClient(each, config, clock, log)]),
    );
  }

  @Get('providers')
  @Header('cache-control', 'no-store')
  providers(): SignInOptions {
    return { providers: [...this.clients.keys()], publicUrl: this.config.publicUrl ?? null };
  }

  @Post('start')
  @HttpCode(200)
  async start(@Req() request: FastifyRequest): Promise<{ url: string }> {
    const { token: secret, body } = this.calls.read(request, StartBody);
    return { url: await this.clientOf(body.provider).authorizationUrl(secret, body.askAgain) };
  }

  @Post('finish')
  @Header('cache-control', 'no-store')
  async finish(@Req() request: FastifyRequest): Promise<{ token: string }> {
    const { token: secret, body } = this.calls.read(request, FinishBody);
    const client = this.clientOf(body.provider);
    const claims = await client.verifiedClaims(secret, body.callback);
    const token = newSessionToken();
    const principal = await this.sessions.begin(client.provider, claims, { token });
    this.log.info({ requestId: request.id, principal }, 'signed in');
    return { token };
  }

  @Post('sign-out')
  @HttpCode(200)
  async signOut(@Req() request: FastifyRequest): Promise<object> {
    await this.sessions.end(this.calls.read(request, NoFields).token);
    return {};
  }

  private clientOf(provider: string): ProviderClient {
    const client = this.clients.get(provider);
    if (!client) throw invalid('provider', 'is not one with which people can sign in');
    return client;
  }
}
