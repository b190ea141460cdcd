import { Injectable } from '@nestjs/common';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Counter, Histogram } from 'prom-client';
import { type ErrorCode, ERRORS } from '../../contract/index.js';
import type { EndpointConfig } from '../http/endpoint.js';
import { Log } from './log.js';
import { Metrics } from './metrics.js';

export interface AnsweredRequest extends Pick<
  FastifyRequest,
  'id' | 'method' | 'url' | 'query' | 'caller' | 'refusal'
> {
  readonly routeOptions: { readonly config: object };
}

const ROUTINE_ROUTES: ReadonlySet<string> = new Set(['heartbeat', 'batch', 'writeLog', 'readLog']);

/** Logs a line for each answer. Those of the contract's routes are also counted and timed, under the routes' names. */
@Injectable()
export class RequestRecorder {
  private readonly problems: (code: ErrorCode) => void;
  private readonly requests: Counter;
  private readonly durations: Histogram;

  constructor(
    metrics: Metrics,
    private readonly log: Log,
  ) {
    const registers = [metrics.registry];
    const codes = Object.keys(ERRORS) as ErrorCode[];
    this.problems = metrics.counter('shiplock_http_problems_total', 'Error answers.', 'code', codes);
    this.requests = new Counter({
      name: 'shiplock_http_requests_total',
      help: 'Requests answered.',
      labelNames: ['route', 'status'],
      registers,
    });
    this.durations = new Histogram({
      name: 'shiplock_http_request_duration_seconds',
      help: 'Time to answer, without streams and waits.',
      labelNames: ['route'],
      buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5],
      registers,
    });
  }

  watch(fastify: FastifyInstance): void {
    fastify.addHook('onResponse', (request, reply, done) => {
      this.record(request, reply.statusCode, reply.elapsedTime);
      done();
    });
  }

  record(
    { id: requestId, method, url, query, caller, refusal, routeOptions }: AnsweredRequest,
    status: number,
    ms: number,
  ): void {
    const { name, route } = routeOptions.config as Partial<EndpointConfig>;
    // What succeeds all day is logged only at debug level.
    const isRoutine = status < 400 && (!name || ROUTINE_ROUTES.has(name));
    // The query is left out: it is where a careless caller would put a secret.
    const [path] = url.split('?', 1);
    const line = {
      requestId,
      method,
      path,
      status,
      code: refusal?.code,
      principal: caller?.principal.name,
      ms: Math.round(ms),
    };
    this.log[isRoutine ? 'debug' : 'info'](line, 'request');
    if (!name || !route) return;

    this.requests.inc({ route: name, status });
    if (refusal) this.problems(refusal.code);
    const isLongByDesign =
      route.streams || (route.query?.shape.wait !== undefined && (query as { wait?: string }).wait);
    if (!isLongByDesign) this.durations.observe({ route: name }, ms / 1000);
  }
}
