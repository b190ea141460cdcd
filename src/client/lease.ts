import type { ClaimAnswer, Deployment, HeartbeatAnswer } from '../contract/index.js';
import { LIMITS } from '../contract/limits.js';
import type { Api } from './api.js';
import { messageOf, ShiplockError } from './errors.js';
import { aborted, backoffMs, pause } from './timing.js';

export type StopCause =
  'cancel_requested' | 'interrupted' | 'wait_timed_out' | 'claim_lost' | 'lease_expiring';

/** The reason of a claim's aborted signal. */
export class ClaimStopped extends Error {
  override readonly name = 'ClaimStopped';

  constructor(
    readonly why: StopCause,
    message: string,
  ) {
    super(message);
  }
}

/** What the work is given. */
export interface Claim {
  /** As last heard of. */
  readonly deployment: Deployment;
  readonly queuePosition: number | null;
  /** Aborts when the work must stop, with a `ClaimStopped` as its reason. */
  readonly signal: AbortSignal;
  /** The `performance.now()` by which the work must have ended, unless a heartbeat moves it on. */
  readonly stopBy: number;
  /** The holder's secret, with which another process of its own can report. */
  readonly claimToken: string;
  /** Set it to have it reported with the outcome. */
  url?: string;
  /** Resolves once it has been tried. It never rejects: progress is not worth a deploy. */
  progress(text: string): Promise<void>;
  /** Says that the deploy itself is over: what the work returns or throws is reported, even if `signal` aborts. */
  keepOutcome(): void;
}

/** After a lost claim a successor may be deploying already. */
const LOST_CLAIM_GRACE_MS = 2000;
const MIN_PROGRESS_GAP_MS = 200;
/** Only a heartbeat tells a waiter its place, so one with others ahead asks more often. */
const MAX_WAITER_GAP_MS = 10_000;
const LONG_POLL_SECONDS = 25;

/** Keeps one deployment alive, waiting or running, and says when its holder must stop. */
export class Lease implements Claim {
  deployment: Deployment;
  queuePosition: number | null = null;
  stopBy = 0;
  url?: string;
  outcomeKept = false;

  readonly #api: Api;
  readonly #claimToken: string;
  readonly #leaseMs: number;
  readonly #heartbeatMs: number;
  readonly #onUpdate: (claim: Claim) => void;
  readonly #stopping = new AbortController();
  readonly #closing = new AbortController();
  readonly #granted = new AbortController();
  #wake = new AbortController();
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

  progress = async (text: string): Promise<void> => {
    this.#progress = text.slice(0, LIMITS.progressLength);
    this.#wake.abort();
    await (this.#tried ??= aborted(this.#nextAttempt.signal));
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
    for (const waiting of [this.#closing, this.#wake, this.#nextAttempt]) waiting.abort();
  }

  async #keepBeating(sentAt: number): Promise<void> {
    const { signal } = this.#closing;
    // Short enough that a connection that has gone dead leaves time to try another.
    const options = { signal, retryMs: 0, timeoutMs: Math.min(this.#api.timeoutMs, this.#leaseMs / 3) };
    for (let failures = 0; ;) {
      const gapMs =
        failures > 0 ? backoffMs(failures) : (this.queuePosition ?? 0) > 1 ? MAX_WAITER_GAP_MS : Infinity;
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
        if (!(error instanceof ShiplockError) || error.passing) {
          this.#lastFailure = ` ${messageOf(error)}`;
          failures++;
        } else {
          if (error.problem?.deployment) this.#heard(error.problem.deployment);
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
      const query = { wait: LONG_POLL_SECONDS, after: this.deployment.revision };
      const deployment = await this.#api
        .getDeployment(this.deployment, query, { signal, retryMs: 0 })
        .catch(() => undefined);
      if (deployment && deployment.revision > query.after) {
        fruitless = 0;
        this.#heard(deployment);
        if (deployment.status === 'running' && !this.#granted.signal.aborted) this.#wake.abort();
      } else {
        await pause(backoffMs(++fruitless), signal);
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
    this.#heard(answer.deployment);
    if (this.#closing.signal.aborted) return;

    // An answer that was long on its way starts no work: a fresh one does.
    const fresh = performance.now() < sentAt + this.#leaseMs / 2;
    if (answer.granted && fresh) this.#granted.abort();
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

  #heard(deployment: Deployment): void {
    if (this.#closing.signal.aborted) return;
    if (deployment.revision >= this.deployment.revision) this.deployment = deployment;
    const { id, status, reason, endedAt, cancelRequested } = this.deployment;
    if (endedAt) return this.#lose(`Deployment ${id} was ${status}${reason ? ` (${reason})` : ''}.`);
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
