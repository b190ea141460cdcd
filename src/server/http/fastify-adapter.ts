import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { LIMITS } from '../../contract/index.js';
import { newId } from '../ids.js';
import type { ProblemFilter } from './problem.filter.js';
import { Refusal } from './refusal.js';

/** A client this slow to send its request is only holding a connection. */
const REQUEST_TIMEOUT_MS = 30_000;
const utf8 = new TextDecoder();

export function createAdapter(problems: ProblemFilter): FastifyAdapter {
  const adapter = new FastifyAdapter({
    bodyLimit: LIMITS.bodyBytes,
    requestTimeout: REQUEST_TIMEOUT_MS,
    http: { requestTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: 5000 },
    genReqId: () => newId('req'),
    // A request that arrives during a stop is still answered in full, on a connection that then closes.
    return503OnClosing: false,
    exposeHeadRoutes: false,
    skipMiddie: true,
    // Over-long names get the validator's message rather than the router's 404.
    routerOptions: { maxParamLength: 16 * 1024 },
    frameworkErrors: (error: unknown, _request: unknown, reply: FastifyReply) =>
      problems.answer(error, reply),
  });
  const fastify = adapter.getInstance<FastifyInstance>();
  fastify.decorateRequest('refusal', null);
  fastify.addHook('onRequest', (request, reply, done) => {
    reply.header('x-request-id', request.id);
    done();
  });

  // Every body is JSON whatever its label says, so `curl -d` works. No cookie signs a request in, so a form cannot abuse this.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser<Buffer>(
    ['application/json', '*'],
    { parseAs: 'buffer' },
    (_request, body, done) => {
      let parsed: unknown;
      try {
        parsed = body.length === 0 ? undefined : JSON.parse(utf8.decode(body));
      } catch (error) {
        return done(
          new Refusal('invalid_request', `The body is not valid JSON: ${(error as Error).message}.`),
        );
      }
      done(null, parsed);
    },
  );
  return adapter;
}
