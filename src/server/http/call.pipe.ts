import type { ArgumentsHost, PipeTransform } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { LIMITS, type Route } from '../../contract/index.js';
import { assertInScope } from '../access/scope.js';
import type { AuthenticatedCaller, Call } from './call.js';
import { invalid } from './refusal.js';
import { NoFields, readBody, validate } from './validate.js';

type UntypedCall = AuthenticatedCaller & Record<keyof Call<'publish'>, unknown>;

/** Turns a request that has passed the guard into its route's `Call`. */
export class CallPipe implements PipeTransform {
  private readonly params: z.ZodType | undefined;
  private readonly body: z.ZodType | undefined;

  constructor(private readonly route: Route) {
    this.params = route.params && z.compile(route.params);
    this.body = route.body && z.compile(route.body);
  }

  transform(http: ReturnType<ArgumentsHost['switchToHttp']>): UntypedCall {
    const request = http.getRequest<FastifyRequest>();
    const caller = request.caller!;
    const body = readBody(request);
    const params = (this.params && validate(this.params, request.params, 'path')) as
      { project?: string; environment?: string } | undefined;
    assertInScope(caller.principal, params?.project, params?.environment);
    const query = this.route.query ?? (request.url.includes('?') ? NoFields : undefined);
    return {
      params,
      query: query && validate(query, request.query, 'query'),
      body: this.body && validate(this.body, body, 'body'),
      idempotencyKey: this.route.keyed ? readIdempotencyKey(request) : undefined,
      request,
      reply: http.getResponse<FastifyReply>(),
      ...caller,
    };
  }
}

function readIdempotencyKey({ headers }: FastifyRequest): string | undefined {
  const key = headers['idempotency-key'] as string | undefined;
  // An empty key is most often an unset shell variable, and would make unrelated requests repeats of each other.
  if (key === '' || (key && key.length > LIMITS.idempotencyKeyLength)) {
    throw invalid('Idempotency-Key', `must be 1 to ${LIMITS.idempotencyKeyLength} characters`);
  }
  return key;
}
