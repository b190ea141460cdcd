/** An event is stored within this long of its time, so the log is at most this far out of order without a step. */
export const COMMIT_DELAY_MS = 10_000;

/** A jump of the clock between two neighbours in the log. */
export interface ClockStep {
  /** The first event after it. */
  readonly seq: number;
  readonly sizeMs: number;
  /** The times that the events before and after it carry. */
  readonly before: number;
  readonly after: number;
  /** The `clockShiftMs` of the events from `seq` on. */
  readonly shiftMs: number;
}

/** The events from `fromSeq` up to `untilSeq`, with times from `earliest` to `latest`, happened `errorMs` earlier. */
export interface MisdatedRange {
  readonly fromSeq: number;
  readonly untilSeq: number;
  readonly earliest: number;
  readonly latest: number;
  readonly errorMs: number;
}

export interface Period {
  readonly since: number;
  readonly until: number;
}

/**
 * Stored times are never changed, so a step of the clock can leave them at odds with the order of the log. This says
 * when such events really happened. Where times and order agree, the times stand.
 */
export class ClockHistory {
  private readonly misdated: readonly MisdatedRange[];

  constructor(private readonly steps: readonly ClockStep[]) {
    this.misdated = findMisdated(steps);
  }

  /** The ranges that may have an event in the period, by the time that it carries or by its true one. */
  misdatedNear({ since, until }: Period): MisdatedRange[] {
    return this.misdated.filter((range) => {
      const { least, most } = this.errorsIn(range);
      return range.earliest - Math.max(most, 0) <= until && range.latest - Math.min(least, 0) >= since;
    });
  }

  trueTime(seq: number, at: number): number {
    const holds = ({ fromSeq, untilSeq, earliest }: MisdatedRange): boolean =>
      seq >= fromSeq && seq < untilSeq && at >= earliest;
    return this.misdated.filter(holds).reduce((time, { errorMs }) => time - errorMs, at);
  }

  /** A period of true time that also holds every event which carries a time in `period`. */
  covering(period: Period): Period {
    let { since, until } = period;
    for (const range of this.misdated) {
      const { earliest, latest } = range;
      if (earliest >= period.until || latest < period.since) continue;
      const { least, most } = this.errorsIn(range);
      since = Math.min(since, Math.max(period.since, earliest) - most);
      until = Math.max(until, Math.min(period.until, latest + 1) - least);
    }
    return { since, until };
  }

  /** The true time of a moment that lies ahead of `now`, if the clock has shown it before it was set back. */
  shownEarlier(time: number, now: number): number | undefined {
    const range = this.misdated.findLast(
      ({ earliest, errorMs }) => earliest <= time && time - errorMs <= now,
    );
    return range && time - range.errorMs;
  }

  /** What to take from a true time to get steady time. */
  shiftAtTime(time: number): number {
    const step = this.steps.findLast(({ seq, after }) => this.trueTime(seq, after) <= time);
    return step ? step.shiftMs - step.after + this.trueTime(step.seq, step.after) : 0;
  }

  shiftAt(seq: number): number {
    return this.steps.findLast((step) => step.seq <= seq)?.shiftMs ?? 0;
  }

  /** The bounds of the error of a range's events. Where one step undoes several, their ranges overlap and add up. */
  private errorsIn(range: MisdatedRange): { least: number; most: number } {
    const errors = { least: range.errorMs, most: range.errorMs };
    for (const other of this.misdated)
      if (other !== range && overlap(range, other))
        errors[other.errorMs < 0 ? 'least' : 'most'] += other.errorMs;
    return errors;
  }
}

function overlap(left: MisdatedRange, right: MisdatedRange): boolean {
  return (
    Math.max(left.fromSeq, right.fromSeq) < Math.min(left.untilSeq, right.untilSeq) &&
    Math.max(left.earliest, right.earliest) <= Math.min(left.latest, right.latest)
  );
}

/** A step that is soon undone has misdated all between the two. After any other step back, the new time counts. */
function findMisdated(steps: readonly ClockStep[]): MisdatedRange[] {
  const ranges: MisdatedRange[] = [];
  const remainders = steps.map((step) => ({ step, leftMs: step.sizeMs }));
  let open: typeof remainders = [];
  for (const later of remainders) {
    open = open.filter(({ step, leftMs }) => leftMs !== 0 && isSoonAfter(step, later.step));
    for (const earlier of open.toReversed()) {
      if (earlier.leftMs * later.leftMs >= 0) continue;
      const errorMs = Math.sign(earlier.leftMs) * Math.min(Math.abs(earlier.leftMs), Math.abs(later.leftMs));
      earlier.leftMs -= errorMs;
      later.leftMs += errorMs;
      ranges.push({ ...eventsBetween(earlier.step, later.step, steps), errorMs });
    }
    open.push(later);
  }
  for (const { step, leftMs } of remainders) {
    // Where part of the step undid another, that part is corrected already.
    const earliest = step.after + leftMs - step.sizeMs;
    if (leftMs < 0 && step.before > earliest) {
      const latest = step.before + COMMIT_DELAY_MS;
      ranges.push({ fromSeq: 0, untilSeq: step.seq, earliest, latest, errorMs: -leftMs });
    }
  }
  return ranges;
}

/** Whether less time passed between two steps than the first one skipped or repeated. */
function isSoonAfter(first: ClockStep, second: ClockStep): boolean {
  const shiftBetweenMs = second.shiftMs - second.sizeMs - first.shiftMs;
  return second.before - first.after - shiftBetweenMs < Math.abs(first.sizeMs);
}

function eventsBetween(
  first: ClockStep,
  last: ClockStep,
  steps: readonly ClockStep[],
): Omit<MisdatedRange, 'errorMs'> {
  const inside = steps.filter(({ seq }) => seq > first.seq && seq < last.seq);
  const times = [first.after, last.before, ...inside.flatMap(({ before, after }) => [before, after])];
  return {
    fromSeq: first.seq,
    untilSeq: last.seq,
    earliest: Math.min(...times) - COMMIT_DELAY_MS,
    latest: Math.max(...times) + COMMIT_DELAY_MS,
  };
}
