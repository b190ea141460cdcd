import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { UnreadableEventError } from '../../../projections/read-event.js';
import { DatabaseUnavailableError } from '../../database/database.js';
import { StoreUnavailableError } from '../../store/errors.js';
import type { Log } from '../observability/log.js';
import type { EndpointConfig } from './endpoint.js';
import { Refusal, refuse, tooLarge } from './refusal.js';

interface FailedRequest extends Pick<FastifyRequest, 'id' | 'method' | 'url'> {
  readonly routeOptions: { readonly config: object };
}

/** Turns whatever went wrong into an RFC 9457 problem. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly log: Log) {}

  catch(error: unknown, host: ArgumentsHost): void {
    this.answer(error, host.switchToHttp().getResponse<FastifyReply>());
  }

  answer(error: unknown, reply: FastifyReply): void {
    const refusal = this.explain(error, reply.request);
    // Half an answer must not look whole.
    if (reply.raw.headersSent) reply.raw.destroy();
    else void reply.send(refuse(reply, refusal));
  }

  explain(err: unknown, { id: requestId, method, url, routeOptions }: FailedRequest): Refusal {
    if (err instanceof Refusal) return err;
    if (err instanceof StoreUnavailableError || err instanceof DatabaseUnavailableError) {
      this.log.warn({ requestId, cause: err.message }, 'the store did not confirm');
      const detail =
        method === 'GET'
          ? 'The store did not answer. Try again shortly.'
          : 'The store did not confirm this request, so it may or may not have been recorded. Do not deploy. ' +
            'Sending it again is safe; for a publish, a rollback or a start, use the same Idempotency-Key.';
      return new Refusal('store_unavailable', detail, { retryAfterSeconds: 1 });
    }

    const status =
      err instanceof HttpException ? err.getStatus() : (err as { statusCode?: number } | null)?.statusCode;
    if (status === 404)
      return new Refusal(
        'not_found',
        `There is no route ${method} ${url.split('?', 1)[0]}. The API is described at /docs.`,
      );
    if (status === 413) return tooLarge((routeOptions.config as Partial<EndpointConfig>).route?.bodyBytes);
    if (status !== undefined && status < 500)
      return new Refusal('invalid_request', `${(err as Error).message}.`);

    this.log.error({ requestId, err }, 'a request failed');
    const detail =
      err instanceof UnreadableEventError
        ? err.message
        : 'Shiplock failed. Its log has the cause, under this request id.';
    return new Refusal('internal_error', detail);
  }
}
