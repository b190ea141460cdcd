import type { ClaimAnswer, CompleteBody, Deployment } from '../contract/index.js';
import { LIMITS } from '../contract/limits.js';
import { type Api } from './api.js';
import type { Claim, ClaimStopped, GrantedClaim } from './claim.js';
import { type InProgress, type KeyedOptions, randomKey } from './deployment-commands.js';
import { messageOf, ShiplockError } from './errors.js';
import { Lease } from './lease.js';
import { LONGEST_FLUSH_MS } from './log-sender.js';
import { refusalOf } from './policy-errors.js';
import { type Report, reportOutcome } from './report.js';
import { lingering, LONGEST_TIMER_MS, onAbort } from './timing.js';

export type Work<Value> = (claim: GrantedClaim) => Value | Promise<Value>;

export interface HoldOptions {
  /** Stops the waiting or the work, and ends the deployment as `cancelled`. */
  readonly signal?: AbortSignal;
  /** Two callers with one key share one claim, so give it only to repeat a call whose process has ended. */
  readonly idempotencyKey?: string;
  /** How long to wait for approval and in the queue. Default, no limit. */
  readonly waitTimeoutMs?: number;
  /** If the work succeeds, leave the claim open for another process that has its token. The outcome is `unreported`. */
  readonly leaveOpen?: boolean;
  /** Called on acceptance, on every heartbeat and on every change. */
  readonly onUpdate?: (claim: Claim) => void;
  /** Called when the outcome could not be reported, so that the claim lasts until its lease ends. */
  readonly onUnreported?: (error: unknown) => void;
  /** Called at the end, if some of what was given to `claim.log` has not reached the server. */
  readonly onLogIncomplete?: (error: unknown) => void;
}

export type HoldResult<Value> =
  /** `unreported`: the work succeeded, and the server could not be told. */
  | { readonly outcome: 'succeeded' | 'unreported'; readonly value: Value; readonly deployment: Deployment }
  | {
      readonly outcome: 'cancelled' | 'superseded' | 'timed_out' | 'claim_lost';
      /** Whether the work had begun. */
      readonly started: boolean;
      readonly detail: string;
      readonly deployment: Deployment;
    };

export type ClaimResult<Value> = HoldResult<Value> | (InProgress & { readonly outcome: 'in_progress' });

type Ending<Value> = { value: Value } | { error: unknown };

/** How long an interrupted caller still gives the server, so as to leave no claim behind. */
export const PARTING_MS = 2000;

/** Sends a request that may yield a claim, and notes when its last attempt left. */
export async function ask<Answer>(
  api: Api,
  send: (options: KeyedOptions) => Promise<Answer>,
  { signal: interrupt, idempotencyKey = randomKey() }: HoldOptions,
): Promise<{ answer: Answer; sentAt: number }> {
  interrupt?.throwIfAborted();
  let sentAt = 0;
  const answer = await lingering(interrupt, PARTING_MS, async (signal) => {
    const options = { signal, idempotencyKey, onSend: () => void (sentAt = performance.now()) };
    try {
      return await send(options);
    } catch (error) {
      if (!(error instanceof ShiplockError) || !error.outcomeUnknown) throw error;
      // Giving up now could strand a claim, which is worth a longer wait than a server that is plainly down.
      return send({ ...options, retryMs: 2 * api.retryMs }).catch((again: unknown) => {
        if (again instanceof ShiplockError && again.transient) again.outcomeUnknown = true;
        throw again;
      });
    }
  });
  return { answer, sentAt };
}

/**
 * Waits for the turn, runs `work` under heartbeats and reports how it went. What `work` throws is thrown on, and so is
 * the refusal of a policy or an approver.
 */
export async function hold<Value>(
  api: Api,
  { answer, sentAt }: { answer: ClaimAnswer; sentAt: number },
  work: Work<Value>,
  options: HoldOptions,
): Promise<HoldResult<Value>> {
  const { claimToken } = answer;
  if (claimToken === undefined) {
    throw new ShiplockError(
      'invalid_request',
      'The deployment is for an orchestrator to run, not its requester.',
    );
  }
  const lease = new Lease(api, { ...answer, claimToken }, sentAt, options.onUpdate ?? (() => undefined));
  const stopListening = onAbort(options.signal, () =>
    lease.stop('interrupted', messageOf(options.signal?.reason)),
  );
  let ending: Ending<Value> | undefined;
  try {
    await awaitTurn(lease, options.waitTimeoutMs);
    if (lease.mayWork()) ending = { value: await work(lease) };
  } catch (error) {
    ending = { error };
  }
  stopListening();
  const stopped = lease.outcomeKept && !lease.forgotten ? undefined : lease.stopped;
  // Whoever hears of a failure must find its last lines. Heartbeats go on meanwhile.
  if (lease.logSender && stopped?.why !== 'lease_expiring') await lease.logSender.flush();
  lease.close();
  try {
    return await conclude(api, lease, stopped, ending, options);
  } finally {
    if (lease.logSender) await lease.logSender.close(options.onLogIncomplete);
  }
}

async function conclude<Value>(
  api: Api,
  lease: Lease,
  stopped: ClaimStopped | undefined,
  ending: Ending<Value> | undefined,
  options: HoldOptions,
): Promise<HoldResult<Value>> {
  if (options.leaveOpen && !stopped && ending && 'value' in ending)
    return { outcome: 'unreported', value: ending.value, deployment: lease.deployment };
  const started = ending !== undefined;
  // Plain JavaScript may set a URL object, which must not keep a finished deploy from being reported.
  const url = lease.url?.toString().slice(0, LIMITS.urlLength);
  const body = { claimToken: lease.claimToken, url, ...outcomeOf(lease, stopped, ending) };
  const report: Report =
    !started && lease.deployment.endedAt
      ? { deployment: lease.deployment }
      : await complete(api, lease, body, options);
  const { deployment = lease.deployment, refusal } = report;
  const policyError = started ? undefined : refusalOf(deployment);
  if (policyError) throw policyError;
  if (stopped)
    return {
      outcome: stoppedOutcome(stopped, deployment, started),
      started,
      detail: stopped.message,
      deployment,
    };
  if (refusal) return { outcome: 'claim_lost', started, detail: refusal, deployment };
  if (!ending || 'error' in ending) throw ending?.error;
  return { outcome: report.deployment ? 'succeeded' : 'unreported', value: ending.value, deployment };
}

async function awaitTurn(lease: Lease, timeoutMs = Infinity): Promise<void> {
  const giveUp = (): void => {
    const awaited = lease.deployment.waitingFor === 'approval' ? 'approval' : 'turn';
    lease.stop('wait_timed_out', `Its ${awaited} did not come within ${timeoutMs / 1000} s.`);
  };
  const timer =
    timeoutMs === Infinity ? undefined : setTimeout(giveUp, Math.min(timeoutMs, LONGEST_TIMER_MS));
  await lease.turn();
  clearTimeout(timer);
}

/** Work that was told to stop never counts as a success, whatever it returned. */
function outcomeOf(
  lease: Lease,
  stopped: ClaimStopped | undefined,
  ending: object | undefined,
): Pick<CompleteBody, 'outcome' | 'error'> {
  if (stopped) {
    // A deploy that was cut off unasked may be half done, and its owner should hear of it.
    return {
      outcome: ending && stopped.why === 'lease_expiring' ? 'failed' : 'cancelled',
      error: clipped(stopped.message),
    };
  }
  return ending && 'error' in ending
    ? { outcome: 'failed', error: clipped(lease.masked(messageOf(ending.error))) }
    : { outcome: 'succeeded' };
}

/** The server keeps the two ends of a long error, but only of one that fits in a request. */
function clipped(text: string): string {
  const { errorLength } = LIMITS;
  return text.length > 2 * errorLength ? text.slice(0, errorLength) + text.slice(-errorLength) : text;
}

function stoppedOutcome(
  { why }: ClaimStopped,
  { status }: Deployment,
  started: boolean,
): 'cancelled' | 'superseded' | 'timed_out' | 'claim_lost' {
  if (why === 'wait_timed_out') return 'timed_out';
  if (why === 'lease_expiring' || status === 'abandoned') return 'claim_lost';
  if (why !== 'claim_lost') return 'cancelled';
  return !started && (status === 'cancelled' || status === 'superseded') ? status : 'claim_lost';
}

/** Keeps trying for what is left of the lease. */
function complete(
  api: Api,
  lease: Lease,
  body: CompleteBody,
  { signal: interrupt, onUnreported }: HoldOptions,
): Promise<Report> {
  const giveUpAt = Math.max(lease.stopBy, performance.now() + PARTING_MS);
  const beforeRetry = (): Promise<void> | undefined =>
    interrupt?.aborted || giveUpAt - performance.now() < 2 * LONGEST_FLUSH_MS
      ? undefined
      : lease.logSender?.flush();
  return lingering(interrupt, PARTING_MS, (signal) =>
    reportOutcome(api, lease.deployment, body, { giveUpAt, signal, beforeRetry }).catch((error: unknown) => {
      onUnreported?.(error);
      return {};
    }),
  );
}
