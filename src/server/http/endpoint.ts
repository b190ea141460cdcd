import {
  applyDecorators,
  createParamDecorator,
  type ExecutionContext,
  HttpCode,
  RequestMapping,
  RequestMethod,
  Res,
  UseInterceptors,
} from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { type Route, routes, type Routes } from '../../contract/index.js';
import { CallPipe } from './call.pipe.js';
import { DeadlineInterceptor } from './deadline.interceptor.js';
import { describeRoute } from './openapi.js';

/** What Fastify's hooks find in the `config` of an endpoint's route. */
export interface EndpointConfig {
  readonly name: keyof Routes;
  readonly route: Route;
}

const Http = createParamDecorator((_data, context: ExecutionContext) => context.switchToHttp());

/**
 * Makes a controller method the endpoint of a route of the contract. The method takes a `Call`, and gives the answer or
 * throws a `Refusal`. One that streams writes to `call.reply` itself.
 */
export function Endpoint(name: keyof Routes): MethodDecorator {
  const route: Route = routes[name];
  return (target, key, descriptor) => {
    Http(new CallPipe(route))(target, key, 0);
    if (route.streams) Res()(target, key, 1);
    applyDecorators(
      RequestMapping({ path: route.path, method: RequestMethod[route.method] }),
      HttpCode(route.statuses?.[0] ?? 200),
      RouteConfig({ name, route } satisfies EndpointConfig),
      // A stream has no deadline, and each entry of a batch has its own.
      UseInterceptors(...(route.streams || name === 'batch' ? [] : [new DeadlineInterceptor(route)])),
      describeRoute(name, route),
    )(target, key, descriptor);
  };
}
