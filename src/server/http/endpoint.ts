import { applyDecorators, HttpCode, Req, RequestMapping, RequestMethod, Res } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { LIMITS, type Principal, type Route, routes, type Routes } from '../../contract/index.js';
import { requirePlace } from '../access/scope.js';
import { ANSWER_WITHIN_MS, byDeadline } from '../deadline.js';
import { describeRoute } from './openapi.js';
import { invalid, Refusal, sendRefusal } from './refusal.js';
import { validate } from './validate.js';

/** Who asks, and by when they must be answered. */
export interface Caller {
  readonly principal: Principal;
  readonly requestId: string;
  readonly deadline: number;
}

type Part<Name extends keyof Routes, Key extends string> =
  Routes[Name] extends Record<Key, infer Schema> ? z.output<Schema> : undefined;

/** A request that is authenticated, in scope by its path, and valid by its route's schemas. */
export interface Call<Name extends keyof Routes> extends Caller {
  readonly params: Part<Name, 'params'>;
  readonly query: Part<Name, 'query'>;
  readonly body: Part<Name, 'body'>;
  readonly idempotencyKey: string | undefined;
  readonly request: FastifyRequest;
  readonly reply: FastifyReply;
}

const NoFields = z.strictObject({});

type Handler = (this: unknown, call: unknown) => unknown;

/**
 * Makes a controller method the endpoint of a route of the contract. The method takes a `Call` and gives the answer or
 * a `Refusal`; one that streams writes to `call.reply` itself. It does the work of Nest's pipes and interceptors in
 * one step, because their cost per request would be a large share of a heartbeat's.
 */
export function Endpoint(name: keyof Routes): MethodDecorator {
  const route: Route = routes[name];
  const compiled = {
    ...route,
    params: route.params && z.compile(route.params),
    body: route.body && z.compile(route.body),
  };
  return (target, key, descriptor: PropertyDescriptor) => {
    const handle = descriptor.value as Handler;
    descriptor.value = async function (
      this: unknown,
      request: FastifyRequest,
      reply: FastifyReply,
    ): Promise<void> {
      const call = readCall(compiled, request, reply);
      const answering = Promise.resolve(handle.call(this, call));
      if (route.streams) return void (await answering);
      const waitSeconds = (call.query as { wait?: number } | undefined)?.wait ?? 0;
      const answer = await byDeadline(answering, call.deadline + waitSeconds * 1000);
      if (answer instanceof Refusal) sendRefusal(reply, answer);
      else void reply.header('content-type', 'application/json; charset=utf-8').send(JSON.stringify(answer));
    };
    Req()(target, key, 0);
    Res()(target, key, 1);
    applyDecorators(
      RequestMapping({ path: route.path, method: RequestMethod[route.method] }),
      HttpCode(route.statuses?.[0] ?? 200),
      RouteConfig({ route }),
      describeRoute(name, route),
    )(target, key, descriptor);
  };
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
