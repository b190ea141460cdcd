import type { FastifyInstance } from 'fastify';
import type { Log } from './log.js';

/** One line per answer. What succeeds all day, heartbeats and probes, is logged only at debug level. */
export function logRequests(fastify: FastifyInstance, log: Log): void {
  fastify.addHook('onResponse', (request, reply, done) => {
    const { id: requestId, method, url, caller, refusal } = request;
    const status = reply.statusCode;
    const isRoutine = status < 400 && (url.endsWith('/heartbeat') || !url.startsWith('/v1/'));
    log[isRoutine ? 'debug' : 'info'](
      // The query is left out: it is where a careless caller would put a secret.
      {
        requestId,
        method,
        path: url.split('?', 1)[0],
        status,
        code: refusal?.code,
        principal: caller?.principal.name,
        ms: Math.round(reply.elapsedTime),
      },
      'request',
    );
    done();
  });
}
