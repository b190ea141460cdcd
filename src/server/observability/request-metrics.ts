import { Injectable } from '@nestjs/common';
import type { FastifyInstance, onResponseHookHandler } from 'fastify';
import { Counter, type Metric } from 'prom-client';
import { type ErrorCode, ERRORS, type Route, routes } from '../../contract/index.js';
import { Metrics } from './metrics.js';

const DURATION = 'shiplock_http_request_duration_seconds';
const BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, Infinity];

/** One route's answers, in plain numbers: the library's label handling would be a noticeable part of a heartbeat. */
class RouteCounts {
  readonly byStatus = new Map<number, number>();
  private readonly byBucket = new Float64Array(BUCKETS.length);
  private totalSeconds = 0;

  constructor(readonly route: string) {}

  time(seconds: number): void {
    let bucket = 0;
    while (seconds > BUCKETS[bucket]!) bucket++;
    this.byBucket[bucket]!++;
    this.totalSeconds += seconds;
  }

  histogram(): { metricName: string; labels: object; value: number }[] {
    const { route } = this;
    let count = 0;
    const buckets = BUCKETS.map((bound, index) => ({
      metricName: `${DURATION}_bucket`,
      labels: { route, le: bound === Infinity ? '+Inf' : bound },
      value: (count += this.byBucket[index]!),
    }));
    if (count === 0) return [];
    return [
      ...buckets,
      { metricName: `${DURATION}_sum`, labels: { route }, value: this.totalSeconds },
      { metricName: `${DURATION}_count`, labels: { route }, value: count },
    ];
  }
}

/** Counts and times the answers of the contract's routes, under the routes' names. */
@Injectable()
export class RequestMetrics {
  private readonly counts = new Map<Route, RouteCounts>(
    Object.entries(routes).map(([name, route]) => [route, new RouteCounts(name)]),
  );
  private readonly problems: Record<ErrorCode, number>;

  constructor(metrics: Metrics) {
    const all = [...this.counts.values()];
    const codes = Object.keys(ERRORS) as ErrorCode[];
    this.problems = metrics.tally('shiplock_http_problems_total', 'Error answers.', 'code', codes);
    new Counter({
      name: 'shiplock_http_requests_total',
      help: 'Requests answered.',
      labelNames: ['route', 'status'],
      registers: [metrics.registry],
      collect() {
        this.reset();
        for (const { route, byStatus } of all)
          for (const [status, count] of byStatus) this.inc({ route, status }, count);
      },
    });
    // The library's histogram cannot be given finished counts, but its registry takes anything with a `get`.
    const about = { name: DURATION, help: 'Time to answer, without streams and waits.', type: 'histogram' };
    const get = (): object => ({ ...about, values: all.flatMap((counts) => counts.histogram()) });
    metrics.registry.registerMetric({ ...about, get } as unknown as Metric);
  }

  watch(fastify: FastifyInstance): void {
    fastify.addHook('onRoute', (options) => {
      const { route } = (options.config ?? {}) as { route?: Route };
      if (route) options.onResponse = this.counterFor(route);
    });
  }

  private counterFor(route: Route): onResponseHookHandler {
    const counts = this.counts.get(route)!;
    const canWait = route.query?.shape.wait !== undefined;
    return (request, reply, done) => {
      const status = reply.statusCode;
      counts.byStatus.set(status, (counts.byStatus.get(status) ?? 0) + 1);
      if (request.refusal) this.problems[request.refusal.code]++;
      const isLongByDesign = route.streams || (canWait && (request.query as { wait?: string }).wait);
      if (!isLongByDesign) counts.time(reply.elapsedTime / 1000);
      done();
    };
  }
}
