import {
  type ClockReading,
  type OffsetRange,
  offsetRange,
  OUTAGE_MS,
  type UptimeRecord,
} from './clock-sync.js';

/** The time that decisions are made by, in milliseconds since the epoch. */
export abstract class Clock {
  /** The date and time, by the database's clock. It jumps when that clock is stepped. */
  abstract now(): number;

  /** When the control plane last came back from an outage; 0 for never. */
  abstract resumedAt(): number;

  /** The sum of all the steps that `now` has made. */
  abstract shiftMs(): number;

  /** The time to measure durations by. It is the same on every replica, and no step moves it. */
  steadyNow(): number {
    return this.now() - this.shiftMs();
  }
}

/** A clock that counts from the machine's start, so that a process can use a reading of the one before it. */
function machineClock(): () => number {
  const processStartedAt = Number(process.hrtime.bigint()) / 1e6 - performance.now();
  return () => processStartedAt + performance.now();
}

/** One clock for all replicas: the shared record's time, carried forward by this machine's monotonic clock. */
export class SharedClock extends Clock {
  /** Unknown until the first sync. */
  offset: OffsetRange | undefined;
  private record = { shiftMs: 0, resumedAt: 0 };
  private lastSyncAt = -Infinity;

  constructor(readonly monotonicNow: () => number = machineClock()) {
    super();
  }

  now(): number {
    // It errs early, which abandons no one too soon.
    return Math.floor(this.monotonicNow() + (this.offset?.least ?? 0)) + this.record.shiftMs;
  }

  shiftMs(): number {
    return this.record.shiftMs;
  }

  /** Without a recent sync, the other replicas may have agreed on another time. */
  isStale(): boolean {
    return this.monotonicNow() - this.lastSyncAt > OUTAGE_MS;
  }

  resumedAt(): number {
    // Without a recent sync this replica cannot know that holders could be heard, so it assumes they could not.
    return this.isStale() ? this.now() : this.record.resumedAt;
  }

  /** Takes its time from a reading, once the record that follows from it has been stored. */
  synchronise(reading: ClockReading, record: UptimeRecord): void {
    const measured = offsetRange(reading, record.shiftMs);
    // Moving only as far as the reading demands keeps a slow reply from shaking the time.
    const within = (ms: number): number => Math.min(Math.max(ms, measured.least), measured.most);
    const { least, most } = this.offset ?? measured;
    this.offset = { least: within(least), most: within(most) };
    this.record = record;
    this.lastSyncAt = reading.sentAt;
  }
}
