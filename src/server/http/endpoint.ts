import { applyDecorators, RequestMapping, RequestMethod, type Type } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { type Principal, type Route, routes, type Routes } from '../../contract/index.js';
import { describeRoute } from './openapi.js';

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

/** What Fastify's `onRoute` hooks find in the `config` of an endpoint's route. */
export interface EndpointConfig {
  readonly route: Route;
  readonly controller: Type<unknown>;
  readonly handle: (this: unknown, call: unknown) => unknown;
}

/**
 * Makes a controller method the endpoint of a route of the contract, for `serveEndpoints` to call. The method takes a
 * `Call` and gives the answer or a `Refusal`; one that streams writes to `call.reply` itself.
 */
export function Endpoint(name: keyof Routes): MethodDecorator {
  const route: Route = routes[name];
  return (target, key, descriptor) => {
    const config: EndpointConfig = {
      route,
      controller: target.constructor as Type,
      handle: descriptor.value as EndpointConfig['handle'],
    };
    applyDecorators(
      RequestMapping({ path: route.path, method: RequestMethod[route.method] }),
      RouteConfig(config),
      describeRoute(name, route),
    )(target, key, descriptor);
  };
}
