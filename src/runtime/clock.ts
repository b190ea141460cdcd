/** The time that decisions are made by, in milliseconds since the epoch. */
export abstract class Clock {
  abstract now(): number;

  /** When the control plane last came back from an outage; 0 for never. */
  abstract resumedAt(): number;
}

export const PULSE_INTERVAL_MS = 1000;

/** A longer time with no pulse from any replica is an outage. */
export const OUTAGE_MS = 2500;

/** What the shared record says after a replica has reported itself at work. */
export interface Pulse {
  readonly now: number;
  readonly resumedAt: number;
}

/** One clock for all replicas: the shared record's time, carried forward by this process's monotonic clock. */
export class SharedClock extends Clock {
  private offset = 0;
  private lastPulseAt = -Infinity;
  private recordedResumedAt = 0;

  constructor(private readonly monotonicNow: () => number = () => performance.now()) {
    super();
  }

  now(): number {
    return Math.floor(this.monotonicNow() + this.offset);
  }

  resumedAt(): number {
    // Without a recent pulse this replica cannot know that holders could be heard, so it assumes they could not.
    return this.monotonicNow() - this.lastPulseAt > OUTAGE_MS ? this.now() : this.recordedResumedAt;
  }

  async synchronise(sendPulse: () => Promise<Pulse>): Promise<void> {
    const sentAt = this.monotonicNow();
    const pulse = await sendPulse();
    // The record read its clock between these two moments. Moving only as far as that demands keeps a slow
    // reply from shaking the time, and the first pulse errs early, which abandons no one too soon.
    const [least, most] = [pulse.now - this.monotonicNow(), pulse.now - sentAt];
    this.offset = Math.min(Math.max(this.offset, least), most);
    this.recordedResumedAt = pulse.resumedAt;
    this.lastPulseAt = sentAt;
  }
}
