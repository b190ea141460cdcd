import type { CallHandler, ExecutionContext, NestInterceptor } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { firstValueFrom, from, type Observable } from 'rxjs';
import { LIMITS, type Route } from '../../contract/index.js';
import { byDeadline } from './deadline.js';

/** Answers 503 when the store has not confirmed in time. The time that the caller asked to wait comes on top. */
export class DeadlineInterceptor implements NestInterceptor {
  constructor(private readonly route: Route) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const { caller, query } = context
      .switchToHttp()
      .getRequest<FastifyRequest<{ Querystring: { wait?: string } }>>();
    const waitSeconds = this.route.query ? Math.min(Number(query.wait) || 0, LIMITS.waitSeconds) : 0;
    return from(byDeadline(firstValueFrom(next.handle()), caller!.deadline + waitSeconds * 1000));
  }
}
