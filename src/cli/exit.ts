import { constants } from 'node:os';
import { type ClientErrorCode, hasCode, messageOf, ShiplockError } from '../client/errors.js';
import { rollbackOptions } from './suggestions.js';

/** Where sysexits.h has a number for the case, it is that one. */
export const EXIT = {
  ok: 0,
  failed: 1,
  usage: 64,
  notFound: 66,
  unreachable: 69,
  serverError: 70,
  taken: 73,
  busy: 75,
  claimLost: 76,
  unauthorised: 77,
  frozen: 78,
  outdated: 79,
  cancelled: 80,
  policyDenied: 81,
  declined: 82,
  approvalExpired: 83,
  notExecutable: 126,
  commandNotFound: 127,
} as const;

/** Ends the program with one line and an exit code. */
export class CliError extends Error {
  constructor(
    message: string,
    readonly exitCode: number = EXIT.usage,
  ) {
    super(message);
  }
}

const EXIT_BY_CODE: Record<ClientErrorCode, number> = {
  invalid_request: EXIT.usage,
  no_approval_needed: EXIT.usage,
  too_large: EXIT.usage,
  idempotency_key_reused: EXIT.usage,
  not_found: EXIT.notFound,
  unreachable: EXIT.unreachable,
  unexpected_answer: EXIT.unreachable,
  store_unavailable: EXIT.unreachable,
  provider_unavailable: EXIT.unreachable,
  internal_error: EXIT.serverError,
  slug_taken: EXIT.taken,
  name_taken: EXIT.taken,
  policies_changed: EXIT.busy,
  publish_in_progress: EXIT.busy,
  slug_in_use: EXIT.busy,
  not_claimed: EXIT.busy,
  queue_full: EXIT.busy,
  rate_limited: EXIT.busy,
  already_started: EXIT.claimLost,
  claim_lost: EXIT.claimLost,
  unauthenticated: EXIT.unauthorised,
  forbidden: EXIT.unauthorised,
  policy_denied: EXIT.policyDenied,
  approval_declined: EXIT.declined,
  approval_expired: EXIT.approvalExpired,
  environment_frozen: EXIT.frozen,
  outdated: EXIT.outdated,
};

export function exitCodeOf(error: unknown): number {
  if (error instanceof CliError) return error.exitCode;
  return error instanceof ShiplockError ? EXIT_BY_CODE[error.code] : EXIT.failed;
}

/** With the request's id where `shiplock explain`, or the server's log, has more to say. */
export function complaintOf(error: unknown): string {
  const choices = error instanceof ShiplockError ? error.problem?.choices : undefined;
  if (choices?.length) return `${messageOf(error)} Add ${rollbackOptions(choices)}.`;
  const traceable = hasCode(
    error,
    'environment_frozen',
    'outdated',
    'queue_full',
    'policy_denied',
    'internal_error',
  );
  return traceable && error.problem
    ? `${error.message} (request ${error.problem.requestId})`
    : messageOf(error);
}

/** As a shell reports a process that a signal ended. */
export function signalExitCode(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}
