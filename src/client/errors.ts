import { ERRORS, type ErrorCode } from '../contract/errors.js';
import type { Deployment, PolicyDenial, Problem } from '../contract/index.js';

/**
 * The API's codes, `unreachable` for no answer, `unexpected_answer` for one that is not Shiplock's, and the two of an
 * `ApprovalError`.
 */
export type ClientErrorCode =
  ErrorCode | 'unreachable' | 'unexpected_answer' | 'approval_declined' | 'approval_expired';

export class ShiplockError extends Error {
  override readonly name = 'ShiplockError';
  /** The server's whole answer, if it gave one. */
  readonly problem: Problem | undefined;
  /** Whether the request may have taken effect all the same. */
  outcomeUnknown: boolean;

  constructor(
    readonly code: ClientErrorCode,
    message: string,
    details: { problem?: Problem; outcomeUnknown?: boolean; cause?: unknown } = {},
  ) {
    super(message, { cause: details.cause });
    this.problem = details.problem;
    this.outcomeUnknown = details.outcomeUnknown ?? false;
  }

  /** Whether the same request may well succeed in a moment. */
  get transient(): boolean {
    return ['unreachable', 'store_unavailable', 'provider_unavailable', 'rate_limited'].includes(this.code);
  }

  /** As `transient`, for a server that has worked before: while it restarts, its proxy may answer anything. */
  get passing(): boolean {
    return this.transient || this.code === 'unexpected_answer' || this.code === 'internal_error';
  }
}

/** A policy does not allow the request: on its arrival, or when its turn came. Asking again does not help. */
export class PolicyDeniedError extends ShiplockError {
  declare readonly code: 'policy_denied';
  /** The deployment that it concerns, if the request had made one. */
  readonly deployment: Deployment | undefined;

  constructor(
    readonly denial: PolicyDenial,
    { problem, deployment = problem?.deployment }: { problem?: Problem; deployment?: Deployment },
  ) {
    const { policy, rule, detail } = denial;
    const cancelled = `Deployment ${deployment?.id} was cancelled by the rule "${rule}" of the policy "${policy}".`;
    super('policy_denied', problem ? detail : `${cancelled} ${detail}`, { problem });
    this.deployment = deployment;
  }
}

export function hasCode(error: unknown, ...codes: ClientErrorCode[]): error is ShiplockError {
  return error instanceof ShiplockError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return (error as Partial<Error> | null)?.message ?? String(error);
}

const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|EPROTO)$|CERT|TLS|SSL|SIGNATURE/;
const UNKNOWN_AUTHORITY = /SELF_SIGNED_CERT|UNABLE_TO_(GET_ISSUER_CERT|VERIFY_LEAF_SIGNATURE)/;
const HOW_TO_TRUST =
  ' No trusted authority signed the certificate. To trust a private one, set NODE_EXTRA_CA_CERTS to the path of its PEM file.';

/** `timeout` is why the client itself ended the attempt, if it did. */
export function unreachable(origin: string, error: unknown, timeout?: unknown): ShiplockError {
  // `fetch` wraps the system's error, and `node:http` does not.
  const cause = timeout ?? (error as Error).cause ?? error;
  const { code } = cause as { code?: unknown };
  const why = typeof code === 'string' ? code : messageOf(cause);
  const { proxy } = error as { proxy?: string };
  const where = proxy ? `${origin} through the proxy ${proxy}` : origin;
  const isForOtherHost = code === 'ERR_TLS_CERT_ALTNAME_INVALID';
  const advice = UNKNOWN_AUTHORITY.test(why) ? HOW_TO_TRUST : isForOtherHost ? ` ${messageOf(cause)}` : '';
  return new ShiplockError('unreachable', `Cannot reach Shiplock at ${where} (${why}).${advice}`, {
    cause,
    outcomeUnknown: !NEVER_CONNECTED.test(why),
  });
}

export function unexpectedAnswer(origin: string, status: number): ShiplockError {
  return new ShiplockError(
    'unexpected_answer',
    `The answer from ${origin} (HTTP ${status}) is not Shiplock's. ${adviceFor(status)}`,
  );
}

function adviceFor(status: number): string {
  if (status === 407) return 'The proxy wants a valid user name and password in its URL.';
  return [302, 401, 403].includes(status)
    ? 'Check the URL, and whether a gateway needs extra headers or a proxy forbids the host.'
    : 'Check the URL.';
}

/** The error for an answer that is no success. A 5xx without a problem comes from a proxy with no one behind it. */
export function refusal(origin: string, status: number, body: unknown): ShiplockError {
  const problem = body as Problem | undefined;
  const outcomeUnknown = status >= 500 && problem?.code !== 'provider_unavailable';
  if (typeof problem?.detail === 'string' && Object.hasOwn(ERRORS, problem.code)) {
    const { policy, rule, detail } = problem;
    if (problem.code === 'policy_denied' && policy !== undefined && rule)
      return new PolicyDeniedError({ policy, rule, detail }, { problem });
    return new ShiplockError(problem.code, problem.detail, { problem, outcomeUnknown });
  }
  return outcomeUnknown ? unreachable(origin, new Error(`HTTP ${status}`)) : unexpectedAnswer(origin, status);
}
