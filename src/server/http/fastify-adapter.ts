import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { maxHeaderSize, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import { LIMITS, type Route } from '../../contract/index.js';
import { newId } from '../../runtime/ids.js';
import type { ProblemFilter } from './problem.filter.js';
import { asProblem, PROBLEM_TYPE, Refusal } from './refusal.js';

/** A client this slow to send its request is only holding a connection. */
const REQUEST_TIMEOUT_MS = 30_000;
/** Longer than any wait. It ends a connection whose client has stopped taking its answer. */
const IDLE_TIMEOUT_MS = (LIMITS.waitSeconds + 15) * 1000;

/** Over-long names get the validator's message rather than the router's 404. */
export const ROUTER_OPTIONS = { maxParamLength: 16 * 1024 };

export function createAdapter(problems: ProblemFilter): FastifyAdapter {
  const adapter = new FastifyAdapter({
    bodyLimit: LIMITS.bodyBytes,
    requestTimeout: REQUEST_TIMEOUT_MS,
    http: { requestTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: 5000 },
    connectionTimeout: IDLE_TIMEOUT_MS,
    clientErrorHandler: refuseUnreadable,
    genReqId: () => newId('req'),
    // A request that arrives during a stop is still answered in full, on a connection that then closes.
    return503OnClosing: false,
    exposeHeadRoutes: false,
    skipMiddie: true,
    routerOptions: ROUTER_OPTIONS,
    frameworkErrors: (error: unknown, _request: unknown, reply: FastifyReply) =>
      problems.answer(error, reply),
  });
  const fastify = adapter.getInstance<FastifyInstance>();
  fastify.decorateRequest('caller', null).decorateRequest('refusal', null);
  fastify.addHook('onRequest', (request, reply, done) => {
    reply.header('x-request-id', request.id);
    if (!reply.raw.socket) closeWithConnection(reply.raw, request.raw.socket);
    done();
  });

  fastify.addHook('onRoute', (options) => {
    const { route } = (options.config ?? {}) as { route?: Route };
    options.bodyLimit = route?.bodyBytes;
    // It would pass the guard unchecked.
    if (!route && options.url.startsWith('/v1'))
      throw new Error(`${options.url} is not a route of the contract.`);
  });

  // No cookie signs a request in, so a form cannot abuse a body's label being ignored.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser(['application/json', '*'], { parseAs: 'buffer' }, (_request, body, done) =>
    done(null, body),
  );
  return adapter;
}

/** Node never closes a pipelined response that still waits for its turn, so what it holds would never be released. */
function closeWithConnection(response: ServerResponse, socket: Socket): void {
  const close = (): void => void response.destroy().emit('close');
  socket.setMaxListeners(0).once('close', close);
  response.once('socket', () => socket.off('close', close));
}

/** Answers what Node could not read as a request. One that was only slow gets no answer, and may be sent again. */
function refuseUnreadable({ code = '' }: NodeJS.ErrnoException, socket: Socket): void {
  if (socket.writable && code.startsWith('HPE_')) {
    const refusal =
      code === 'HPE_HEADER_OVERFLOW'
        ? new Refusal('too_large', `The address and headers are larger than ${maxHeaderSize / 1024} KiB.`)
        : new Refusal('invalid_request', 'The request is not valid HTTP.');
    const problem = asProblem(refusal, newId('req'));
    const body = JSON.stringify(problem);
    const headers = `content-type: ${PROBLEM_TYPE}\r\ncontent-length: ${Buffer.byteLength(body)}\r\nconnection: close`;
    socket.write(`HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}\r\n${headers}\r\n\r\n${body}`);
  }
  socket.destroy();
}
