/** Every error code, with its HTTP status and what the caller should do next. */
export const ERRORS = {
  invalid_request: { status: 400, title: 'Invalid request', nextAction: 'fix_request' },
  unauthenticated: { status: 401, title: 'Not signed in', nextAction: 'authenticate' },
  forbidden: { status: 403, title: 'Not allowed', nextAction: 'ask_admin' },
  policy_denied: { status: 403, title: 'A policy does not allow it', nextAction: 'stop' },
  not_found: { status: 404, title: 'Not found', nextAction: 'fix_request' },
  publish_in_progress: { status: 409, title: 'A publish is already in progress', nextAction: 'wait' },
  slug_taken: { status: 409, title: 'The slug belongs to another project', nextAction: 'rename' },
  slug_in_use: { status: 409, title: 'The slug is in use', nextAction: 'wait' },
  outdated: { status: 409, title: 'A newer request came first', nextAction: 'stop' },
  already_started: { status: 409, title: 'Already started', nextAction: 'stop' },
  claim_lost: { status: 409, title: 'The claim is not yours', nextAction: 'stop' },
  not_claimed: { status: 409, title: 'Still queued', nextAction: 'wait' },
  no_approval_needed: { status: 409, title: 'It needs no approval', nextAction: 'stop' },
  policies_changed: { status: 409, title: 'The policies have changed', nextAction: 'fix_request' },
  name_taken: { status: 409, title: 'The name is taken', nextAction: 'rename' },
  too_large: { status: 413, title: 'Too large', nextAction: 'fix_request' },
  idempotency_key_reused: {
    status: 422,
    title: 'The idempotency key was used for another request',
    nextAction: 'fix_request',
  },
  environment_frozen: { status: 423, title: 'The environment is frozen', nextAction: 'wait' },
  queue_full: { status: 429, title: 'The queue is full', nextAction: 'retry' },
  rate_limited: { status: 429, title: 'Too many requests', nextAction: 'retry' },
  internal_error: { status: 500, title: 'Internal error', nextAction: 'ask_admin' },
  store_unavailable: { status: 503, title: 'The store is unavailable', nextAction: 'retry' },
  provider_unavailable: { status: 503, title: 'The identity provider is unavailable', nextAction: 'retry' },
} as const;

export type ErrorCode = keyof typeof ERRORS;
