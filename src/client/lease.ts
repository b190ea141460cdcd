import type { ClaimAnswer, Deployment, HeartbeatAnswer } from '../contract/index.js';
import { LIMITS } from '../contract/limits.js';
import type { Api } from './api.js';
import { type Claim, ClaimStopped, type GrantedClaim, type StopCause } from './claim.js';
import { hasCode, messageOf, ShiplockError } from './errors.js';
import { LogSender } from './log-sender.js';
import { mask } from './masking/masker.js';
import { isWorthRetrying } from './report.js';
import { aborted, backoffMs, pause } from './timing.js';

/** After a lost claim a successor may be deploying already. */
const LOST_CLAIM_GRACE_MS = 2000;
const MIN_PROGRESS_GAP_MS = 200;
/** For when only a heartbeat brings news: a waiter's place in the queue, or anything once the token has expired. */
const NEWS_GAP_MS = 10_000;
const LONG_POLL_SECONDS = 25;

/** Keeps one deployment alive, waiting or running, and says when its holder must stop. */
export class Lease implements Claim {
  deployment: Deployment;
  queuePosition: number | null = null;
  stopBy = 0;
  url?: string;
  outcomeKept = false;
  /** Whether the server has lost the grant that the work runs under. */
  forgotten = false;
  /** Made by the first `log`. It outlasts the lease, since the last lines may come after the end. */
  logSender: LogSender | undefined;

  readonly #api: Api;
  readonly #claimToken: string;
  readonly #leaseMs: number;
  readonly #heartbeatMs: number;
  readonly #onUpdate: (claim: Claim) => void;
  readonly #stopping = new AbortController();
  readonly #closing = new AbortController();
  readonly #granted = new AbortController();
  #wake = new AbortController();
  #watch = new AbortController();
  #watchRefused = false;
  /** Of the grant that began the work. */
  #fence: number | null | undefined;
  #revisionHeardAt = 0;
  #expiry: ReturnType<typeof setTimeout> | undefined;
  #lastFailure = '';
  #progress: string | undefined;
  #nextAttempt = new AbortController();
  #tried: Promise<void> | undefined;

  /** `sentAt` is when the request that got `answer` left: the server's count of the lease began no earlier. */
  constructor(
    api: Api,
    answer: ClaimAnswer & { claimToken: string },
    sentAt: number,
    onUpdate: (claim: Claim) => void,
  ) {
    this.#api = api;
    this.#claimToken = answer.claimToken;
    this.#leaseMs = answer.leaseSeconds * 1000;
    this.#heartbeatMs = answer.heartbeatSeconds * 1000;
    this.#onUpdate = onUpdate;
    this.deployment = answer.deployment;
    this.#renewed(answer, sentAt);
    void this.#keepBeating(sentAt);
    void this.#keepWatching();
  }

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  /** Not a field, so that it stays out of a log of the claim. */
  get claimToken(): string {
    return this.#claimToken;
  }

  get stopped(): ClaimStopped | undefined {
    return this.signal.reason as ClaimStopped | undefined;
  }

  /** Resolves when it is this deployment's turn, or it has been stopped. */
  async turn(): Promise<void> {
    await aborted(this.#granted.signal);
  }

  /** Ask after `turn`, which resolves only on a grant or a stop. */
  mayWork(): this is GrantedClaim {
    return !this.stopped;
  }

  masked(text: string): string {
    return mask(text, [this.#claimToken, ...this.#api.secrets()]);
  }

  progress = async (text: string): Promise<void> => {
    this.#progress = this.masked(text).slice(0, LIMITS.progressLength);
    this.#wake.abort();
    await (this.#tried ??= aborted(this.#nextAttempt.signal));
  };

  log = (text: string): void => {
    // Plain JavaScript may pass a Buffer or an error.
    (this.logSender ??= new LogSender(this.#api, this.deployment, this.#claimToken)).write(String(text));
  };

  keepOutcome = (): void => {
    this.outcomeKept = true;
  };

  stop(why: StopCause, message: string): void {
    this.#stopping.abort(new ClaimStopped(why, message));
    this.#granted.abort();
  }

  close(): void {
    clearTimeout(this.#expiry);
    for (const waiting of [this.#closing, this.#wake, this.#watch, this.#nextAttempt]) waiting.abort();
  }

  async #keepBeating(sentAt: number): Promise<void> {
    const { signal } = this.#closing;
    // Short enough that a connection that has gone dead leaves time to try another.
    const options = { signal, retryMs: 0, timeoutMs: Math.min(this.#api.timeoutMs, this.#leaseMs / 3) };
    for (let failures = 0; ;) {
      const needsNews = (this.queuePosition ?? 0) > 1 || this.#watchRefused;
      const gapMs = failures > 0 ? backoffMs(failures) : needsNews ? NEWS_GAP_MS : Infinity;
      await pause(sentAt + Math.min(gapMs, this.#heartbeatMs) - performance.now(), this.#wake.signal);
      if (this.#progress !== undefined) {
        await pause(sentAt + Math.min(MIN_PROGRESS_GAP_MS, this.#heartbeatMs) - performance.now(), signal);
      }
      if (signal.aborted) return;
      const [progress, attempt] = [this.#progress, this.#nextAttempt];
      this.#wake = new AbortController();
      this.#nextAttempt = new AbortController();
      this.#tried = undefined;
      sentAt = performance.now();
      try {
        const answer = await this.#api.heartbeat(
          this.deployment,
          { claimToken: this.#claimToken, progress },
          options,
        );
        if (this.#progress === progress) this.#progress = undefined;
        failures = 0;
        this.#renewed(answer, sentAt);
      } catch (error) {
        if (!(error instanceof ShiplockError) || isWorthRetrying(error)) {
          this.#lastFailure = ` ${messageOf(error)}`;
          failures++;
        } else {
          if (error.problem?.deployment) this.#heard(error.problem.deployment, sentAt);
          this.#lose(error.message);
        }
      } finally {
        attempt.abort();
      }
    }
  }

  /** Hears of a turn, a cancel or a release at once rather than at the next heartbeat, which stays the safeguard. */
  async #keepWatching(): Promise<void> {
    const { signal } = this.#closing;
    for (let fruitless = 0; !signal.aborted;) {
      const after = this.deployment.revision;
      // After a failure the server may have lost history, and would then wait for a revision that it has not reached.
      const query = { wait: fruitless > 0 ? 0 : LONG_POLL_SECONDS, after };
      const options = { signal: (this.#watch = new AbortController()).signal, retryMs: 0 };
      const sentAt = performance.now();
      try {
        const deployment = await this.#api.getDeployment(this.deployment, query, options);
        fruitless = 0;
        this.#watchRefused = false;
        this.#heard(deployment, sentAt);
        if (deployment.status === 'running' && !this.#granted.signal.aborted) this.#wake.abort();
        // A server that is shutting down answers at once.
        if (deployment.revision <= after && query.wait > 0) await pause(backoffMs(1), signal);
      } catch (error) {
        const refused = hasCode(error, 'unauthenticated', 'forbidden', 'provider_unavailable');
        // A heartbeat finds out what either means for the claim.
        if (hasCode(error, 'not_found') || (refused && !this.#watchRefused)) this.#wake.abort();
        this.#watchRefused = refused;
        await pause(refused ? NEWS_GAP_MS : backoffMs(fruitless + 1), signal);
        fruitless++;
      }
    }
  }

  #renewed(answer: HeartbeatAnswer, sentAt: number): void {
    if (this.#closing.signal.aborted) return;
    const endsAt = sentAt + this.#leaseMs;
    const warnAt = endsAt - Math.min(this.#leaseMs / 5, 10_000);
    this.stopBy = endsAt - Math.min(this.#leaseMs / 20, 1000);
    this.queuePosition = answer.queuePosition;
    this.#lastFailure = '';
    this.#heard(answer.deployment, sentAt);
    if (this.#closing.signal.aborted) return;

    // An answer that was long on its way starts no work: a fresh one does.
    const fresh = performance.now() < sentAt + this.#leaseMs / 2;
    if (answer.granted && fresh) {
      this.#fence ??= answer.deployment.fence;
      this.#granted.abort();
    }
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(
      () =>
        this.stop(
          'lease_expiring',
          `The lease of ${this.#leaseMs / 1000} s could not be renewed.${this.#lastFailure}`,
        ),
      this.#granted.signal.aborted ? warnAt - performance.now() : this.#leaseMs,
    );
  }

  #heard(deployment: Deployment, sentAt: number): void {
    if (this.#closing.signal.aborted) return;
    const change = deployment.revision - this.deployment.revision;
    // Answers can overtake each other. But a lower revision for a request that left after the higher one had come
    // means that the server has lost history, and counts.
    if (change >= 0 || sentAt >= this.#revisionHeardAt) {
      // Work that has begun keeps a fence, even if the server has lost its grant.
      this.deployment = { ...deployment, fence: deployment.fence ?? this.#fence ?? null };
      if (change !== 0) this.#revisionHeardAt = performance.now();
      if (change < 0) this.#watch.abort();
    }
    const { id, status, fence, reason, endedAt, cancelRequested } = this.deployment;
    if (endedAt) return this.#lose(`Deployment ${id} was ${status}${reason ? ` (${reason})` : ''}.`);
    if (this.#fence !== undefined && (status !== 'running' || fence !== this.#fence)) {
      this.forgotten = true;
      return this.#lose(`The server has lost history, and with it the claim of deployment ${id}.`);
    }
    if (cancelRequested) this.stop('cancel_requested', `It was asked to stop: ${reason}`);
    this.#onUpdate(this);
  }

  #lose(message: string): void {
    if (this.#closing.signal.aborted) return;
    this.stopBy = Math.min(this.stopBy, performance.now() + LOST_CLAIM_GRACE_MS);
    this.close();
    this.stop('claim_lost', message);
    this.#onUpdate(this);
  }
}
