import type { INestApplication } from '@nestjs/common';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { LIMITS, type Principal, type Route } from '../../contract/index.js';
import { requirePlace } from '../access/scope.js';
import { ANSWER_WITHIN_MS, byDeadline } from '../deadline.js';
import type { Call, Caller, EndpointConfig } from './endpoint.js';
import type { ProblemFilter } from './problem.filter.js';
import { invalid, Refusal, refuse } from './refusal.js';
import { validate } from './validate.js';

const NoFields = z.strictObject({});

/**
 * Has Fastify call each `@Endpoint` directly. This does the work of Nest's pipes, interceptors and route wrapper in one
 * step, because their cost per request would be a large share of a heartbeat's.
 */
export function serveEndpoints(
  fastify: FastifyInstance,
  app: INestApplication,
  problems: ProblemFilter,
): void {
  fastify.addHook('onRoute', (options) => {
    const { route, controller, handle } = (options.config ?? {}) as Partial<EndpointConfig>;
    if (route && controller && handle)
      options.handler = handlerFor(route, handle.bind(app.get(controller)), problems);
  });
}

export function handlerFor(
  route: Route,
  method: (call: unknown) => unknown,
  problems: ProblemFilter,
): (request: FastifyRequest, reply: FastifyReply) => void {
  const compiled = {
    ...route,
    params: route.params && z.compile(route.params),
    body: route.body && z.compile(route.body),
  };
  return (request, reply) => {
    serve(compiled, method, request, reply).catch((error: unknown) => problems.answer(error, reply));
  };
}

async function serve(
  route: Route,
  method: (call: unknown) => unknown,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<void> {
  const call = readCall(route, request, reply.code(route.statuses?.[0] ?? 200));
  const answering = Promise.resolve(method(call));
  if (route.streams) return void (await answering);
  const waitSeconds = (call.query as { wait?: number } | undefined)?.wait ?? 0;
  const answer = await byDeadline(answering, call.deadline + waitSeconds * 1000);
  const text = answer instanceof Refusal ? refuse(reply, answer) : accept(reply, answer);
  // The answers of one commit are all put into words before the first is sent, for the reason that requests are gathered.
  await Promise.resolve();
  void reply.send(text);
}

function accept(reply: FastifyReply, answer: unknown): string {
  reply.header('content-type', 'application/json; charset=utf-8');
  return JSON.stringify(answer);
}

function readCall(
  route: Route,
  request: FastifyRequest,
  reply: FastifyReply,
): Caller & Record<keyof Call<'publish'>, unknown> {
  const principal = request.principal as Principal;
  const params = validate(route.params, request.params, 'path') as
    { project?: string; environment?: string } | undefined;
  requirePlace(principal, params?.project, params?.environment);
  return {
    principal,
    requestId: request.id,
    deadline: performance.now() + ANSWER_WITHIN_MS - request.waitedMs,
    params,
    query: validate(
      route.query ?? (request.url.includes('?') ? NoFields : undefined),
      request.query,
      'query',
    ),
    body: validate(route.body, request.body === undefined ? {} : request.body, 'body'),
    idempotencyKey: route.keyed ? readIdempotencyKey(request) : undefined,
    request,
    reply,
  };
}

function readIdempotencyKey({ headers }: FastifyRequest): string | undefined {
  const key = headers['idempotency-key'] as string | undefined;
  // An empty key is most often an unset shell variable, and would make unrelated requests repeats of each other.
  if (key === '' || (key && key.length > LIMITS.idempotencyKeyLength)) {
    throw invalid('Idempotency-Key', `must be 1 to ${LIMITS.idempotencyKeyLength} characters`);
  }
  return key;
}
