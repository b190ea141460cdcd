import type { FastifyReply } from 'fastify';
import { type ErrorCode, ERRORS, LIMITS, type Problem } from '../../contract/index.js';

type Facts = Omit<Problem, 'type' | 'title' | 'status' | 'code' | 'detail' | 'nextAction' | 'requestId'>;

declare module 'fastify' {
  interface FastifyRequest {
    /** How the request was refused, for the log and the metrics. */
    refusal: Refusal | null;
  }
}

/** A "no" for the caller. It is always thrown, and `ProblemFilter` turns it into the answer. */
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

export function tooLarge(limitBytes: number = LIMITS.bodyBytes): Refusal {
  return new Refusal('too_large', `The body is larger than ${limitBytes / 1024} KiB.`);
}

export const PROBLEM_TYPE = 'application/problem+json; charset=utf-8';

export function asProblem({ code, message: detail, facts }: Refusal, requestId: string): Problem {
  const { status, title, nextAction } = ERRORS[code];
  return {
    type: `urn:shiplock:problem:${code}`,
    title,
    status,
    code,
    detail,
    nextAction,
    requestId,
    ...facts,
  };
}

/** Sets the status and headers of a refusal, and gives the body to send. */
export function refuse(reply: FastifyReply, refusal: Refusal): string {
  const { code, facts } = refusal;
  const problem = asProblem(refusal, reply.request.id);
  reply.request.refusal = refusal;
  if (facts.retryAfterSeconds !== undefined) reply.header('retry-after', facts.retryAfterSeconds);
  // Replicas can disagree about a token, and behind a TCP balancer only a new connection reaches another.
  if (code === 'unauthenticated') reply.header('www-authenticate', 'Bearer').header('connection', 'close');
  reply.code(problem.status).header('content-type', PROBLEM_TYPE);
  return JSON.stringify(problem);
}
