/** The time that decisions are made by, in milliseconds since the epoch. */
export abstract class Clock {
  abstract now(): number;

  /** When the control plane last came back from an outage; 0 for never. */
  abstract resumedAt(): number;

  /** The sum of all the steps that `now` has made. */
  shiftMs(): number {
    return 0;
  }

  /** The time to measure durations by. It is the same on every replica, and no step moves it. */
  steadyNow(): number {
    return this.now() - this.shiftMs();
  }
}

export const PULSE_INTERVAL_MS = 1000;

/** A longer time with no pulse from any replica is an outage. */
export const OUTAGE_MS = 2500;

/** What the shared record says after a replica has reported itself at work. */
export interface Pulse {
  readonly now: number;
  /** Later than `now` while the replicas are still learning that the record's clock has been set back. */
  readonly resumedAt: number;
}

/** One clock for all replicas: the shared record's time, carried forward by this process's monotonic clock. */
export class SharedClock extends Clock {
  /**
   * Whether the record's clock has just been set back. Until every replica knows, this one keeps the old time: a
   * lease that it stamped with the new would look long expired to the others.
   */
  private isTurningBack = false;
  private offset = 0;
  private lastPulseAt = -Infinity;
  private recordedResumedAt = 0;

  constructor(private readonly monotonicNow: () => number = () => performance.now()) {
    super();
  }

  now(): number {
    return Math.floor(this.monotonicNow() + this.offset);
  }

  /** Without a recent pulse, the record's clock may have jumped and left this one behind. */
  isStale(): boolean {
    return this.monotonicNow() - this.lastPulseAt > OUTAGE_MS;
  }

  resumedAt(): number {
    // Without a recent pulse this replica cannot know that holders could be heard, so it assumes they could not.
    return this.isTurningBack || this.isStale() ? this.now() : this.recordedResumedAt;
  }

  async synchronise(sendPulse: () => Promise<Pulse>): Promise<void> {
    const sentAt = this.monotonicNow();
    const pulse = await sendPulse();
    this.isTurningBack = pulse.resumedAt > pulse.now;
    if (this.isTurningBack) {
      // One that is stale does not know the old time, and waits for the new.
      if (!this.isStale()) this.lastPulseAt = sentAt;
      return;
    }
    // The record read its clock between these two moments. Moving only as far as that demands keeps a slow
    // reply from shaking the time, and the first pulse errs early, which abandons no one too soon.
    const [least, most] = [pulse.now - this.monotonicNow(), pulse.now - sentAt];
    this.offset = Math.min(Math.max(this.offset, least), most);
    this.recordedResumedAt = pulse.resumedAt;
    this.lastPulseAt = sentAt;
  }
}
