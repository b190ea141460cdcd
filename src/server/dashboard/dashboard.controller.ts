import { Controller, Get, Header, Post, Req } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { CreatedToken } from '../../contract/index.js';
import { Clock } from '../../runtime/clock.js';
import { readBody, validate } from '../http/validate.js';
import { cliCommand } from './cli-command.js';
import { SignInLink } from './sign-in-link.js';

const SignInBody = z.strictObject({ code: z.string() });

/** What the dashboard needs besides the API. */
@Controller('dashboard')
@ApiExcludeController()
export class DashboardController {
  constructor(
    private readonly link: SignInLink,
    private readonly clock: Clock,
  ) {}

  /** The clock that leases run on, since a browser's may be wrong. */
  @Get('time')
  @Header('cache-control', 'no-store')
  time(): { now: number } {
    return { now: this.clock.now() };
  }

  /** For the commands that the page offers to copy. */
  @Get('cli')
  @Header('cache-control', 'no-store')
  cli(): { command: string } {
    return { command: cliCommand() };
  }

  @Post('sign-in')
  @Header('cache-control', 'no-store')
  signIn(@Req() request: FastifyRequest): Promise<CreatedToken> {
    const { code } = validate(SignInBody, readBody(request), 'body');
    return this.link.redeem(code, request.id);
  }
}
