import type { Deployment } from '../contract/index.js';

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

/** A request that is waiting for its turn or has it. */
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
  /** Adds to the deployment's log, with no line break of its own, and masks tokens. It never waits and never throws. */
  log(text: string): void;
  /** Says that the deploy itself is over: what the work returns or throws is reported, even if `signal` aborts. */
  keepOutcome(): void;
}

/** What the work is given. Its turn has come, so it has a fence. */
export interface GrantedClaim extends Claim {
  readonly deployment: Deployment & { readonly fence: number };
}
