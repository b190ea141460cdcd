import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { isSessionToken } from '../../contract/session-token.js';
import { readBearer } from '../access/access.guard.js';
import { Refusal } from '../http/refusal.js';
import { readBody, validate } from '../http/validate.js';
import { RateLimit } from '../shares/rate-limit.js';

const BURST = 200;
const PER_SECOND = 50;

/** Reads the requests of signing in. Anyone can send them, so they are limited, to spare the database and the providers. */
@Injectable()
export class AnonymousCalls {
  private readonly limit = new RateLimit(BURST, PER_SECOND);

  /** The token is in a header, which no other site can make a browser send. */
  read<Body>(request: FastifyRequest, schema: z.ZodType<Body>): { token: string; body: Body } {
    const token = readBearer(request);
    if (!isSessionToken(token))
      throw new Refusal('unauthenticated', 'This needs the token of a session. An API token will not do.');
    const body = validate(schema, readBody(request), 'body');
    const retryAfterSeconds = this.limit.take(`${request.routeOptions.url} ${request.ip}`);
    if (retryAfterSeconds > 0)
      throw new Refusal('rate_limited', 'There are too many sign-ins just now. Try again shortly.', {
        retryAfterSeconds,
      });
    return { token, body };
  }
}
