import { byEnvironment, type IncidentRequest, type Run } from './incident.js';

interface Interval {
  readonly number: number;
  readonly version: string | undefined;
  readonly from: number;
  readonly until: number;
  readonly run: Run;
}

/**
 * Marks each run that started over another, and each false failure: one that failed in a group of overlapping
 * runs where the same version succeeded, or that was abandoned and then reported success.
 */
export function markOverlaps<Lane extends Omit<IncidentRequest, 'observed'>>(
  lanes: readonly Lane[],
  runOf: (lane: Lane) => Run,
): void {
  for (const inEnvironment of byEnvironment(lanes)) {
    const intervals: Interval[] = [];
    for (const lane of inEnvironment) {
      const run = runOf(lane);
      if (run.lateResult?.outcome === 'succeeded') run.falseFailure = true;
      if (run.startedAt === undefined) continue;
      const { number, request } = lane;
      intervals.push({
        number,
        version: request.version,
        from: run.startedAt,
        until: run.endedAt ?? Infinity,
        run,
      });
    }
    intervals.sort((left, right) => left.from - right.from || left.until - right.until);

    let overlapping: Interval[] = [];
    let longest: Interval | undefined;
    for (const interval of intervals) {
      if (longest && interval.from < longest.until) {
        interval.run.overlaps = longest.number;
      } else {
        markFalseFailures(overlapping);
        overlapping = [];
      }
      overlapping.push(interval);
      if (!longest || interval.until > longest.until) longest = interval;
    }
    markFalseFailures(overlapping);
  }
}

function markFalseFailures(overlapping: readonly Interval[]): void {
  if (overlapping.length < 2) return;
  const successes = overlapping.filter(({ run }) => run.status === 'succeeded');
  const worked = new Map(successes.map(({ version, number }) => [version, number]));
  for (const { run, version } of overlapping) {
    if (run.status !== 'failed' || !worked.has(version)) continue;
    run.falseFailure = true;
    run.workedIn = worked.get(version);
  }
}
