import { Injectable } from '@nestjs/common';
import type { FastifyInstance } from 'fastify';
import { Counter, Histogram } from 'prom-client';
import { type ErrorCode, ERRORS } from '../../contract/index.js';
import type { EndpointConfig } from '../http/endpoint.js';
import { Metrics } from './metrics.js';

/** Counts and times the answers of the contract's routes, under the routes' names. */
@Injectable()
export class RequestMetrics {
  private readonly problems: (code: ErrorCode) => void;
  private readonly requests: Counter;
  private readonly durations: Histogram;

  constructor(metrics: Metrics) {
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
    fastify.addHook('onRoute', (options) => {
      const { name, route } = (options.config ?? {}) as Partial<EndpointConfig>;
      if (!name || !route) return;
      const canWait = route.query?.shape.wait !== undefined;
      options.onResponse = (request, reply, done) => {
        this.requests.inc({ route: name, status: reply.statusCode });
        if (request.refusal) this.problems(request.refusal.code);
        const isLongByDesign = route.streams || (canWait && (request.query as { wait?: string }).wait);
        if (!isLongByDesign) this.durations.observe({ route: name }, reply.elapsedTime / 1000);
        done();
      };
    });
  }
}
