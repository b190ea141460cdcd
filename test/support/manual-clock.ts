import { Clock } from '../../src/runtime/clock.js';

/** A clock that moves only when told, and on which time passing is no outage. */
export class ManualClock extends Clock {
  private outageEndedAt = 0;
  private shift = 0;

  constructor(private time = Date.parse('2027-03-01T12:00:00.000Z')) {
    super();
  }

  now() {
    return this.time;
  }

  resumedAt() {
    return this.outageEndedAt;
  }

  shiftMs() {
    return this.shift;
  }

  /** The clock jumps, and no time passes. */
  step(seconds: number) {
    this.shift += seconds * 1000;
    if (this.outageEndedAt) this.outageEndedAt += seconds * 1000;
    this.advance(seconds);
  }

  advance(seconds: number) {
    this.time += Math.round(seconds * 1000);
  }

  /** Time passes with the control plane down. */
  outage(seconds: number) {
    this.advance(seconds);
    this.outageEndedAt = this.time;
  }

  /** The time `seconds` from now, as the API writes it. */
  iso(seconds = 0) {
    return new Date(this.time + seconds * 1000).toISOString();
  }
}
