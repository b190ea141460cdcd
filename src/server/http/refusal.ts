import type { FastifyReply } from 'fastify';
import { type ErrorCode, ERRORS, type Problem } from '../../contract/index.js';

type Facts = Omit<Problem, 'type' | 'title' | 'status' | 'code' | 'detail' | 'nextAction' | 'requestId'>;

declare module 'fastify' {
  interface FastifyRequest {
    /** How the request was refused, for the log and the metrics. */
    refusal: Refusal | null;
  }
}

/** A "no" for the caller. Throw it, or, on a busy path, return it. */
export class Refusal extends Error {
  constructor(
    readonly code: ErrorCode,
    detail: string,
    readonly facts: Facts = {},
  ) {
    // It is an answer and not a fault, and a stack trace would cost more than deciding did.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(detail);
    Error.stackTraceLimit = stackTraceLimit;
  }
}

export function invalid(field: string, why: string): Refusal {
  return new Refusal('invalid_request', `${field}: ${why}.`, { field });
}

export function sendRefusal(reply: FastifyReply, refusal: Refusal): void {
  const { code, message: detail, facts } = refusal;
  const { status, title, nextAction } = ERRORS[code];
  const problem: Problem = {
    type: `urn:shiplock:problem:${code}`,
    title,
    status,
    code,
    detail,
    nextAction,
    requestId: reply.request.id,
    ...facts,
  };
  reply.request.refusal = refusal;
  if (facts.retryAfterSeconds !== undefined) reply.header('retry-after', facts.retryAfterSeconds);
  if (code === 'unauthenticated') reply.header('www-authenticate', 'Bearer');
  void reply
    .code(status)
    .header('content-type', 'application/problem+json; charset=utf-8')
    .send(JSON.stringify(problem));
}
