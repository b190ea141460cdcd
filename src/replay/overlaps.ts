import { type Attempt, byPlace, type Run } from './incident.js';

interface Spell {
  readonly number: number;
  readonly version: string | undefined;
  readonly from: number;
  readonly until: number;
  readonly run: Run;
}

/**
 * Marks each run that started over another, and each false failure: one that failed in a tangle of overlapping
 * runs where the same version succeeded, or that was abandoned and then reported success.
 */
export function markOverlaps<Lane extends Omit<Attempt, 'observed'>>(
  lanes: readonly Lane[],
  runOf: (lane: Lane) => Run,
): void {
  for (const neighbours of byPlace(lanes)) {
    const spells: Spell[] = [];
    for (const lane of neighbours) {
      const run = runOf(lane);
      if (run.lateResult?.outcome === 'succeeded') run.falseFailure = true;
      if (run.startedAt === undefined) continue;
      const { number, request } = lane;
      spells.push({
        number,
        version: request.version,
        from: run.startedAt,
        until: run.endedAt ?? Infinity,
        run,
      });
    }
    spells.sort((left, right) => left.from - right.from || left.until - right.until);

    let tangle: Spell[] = [];
    let longest: Spell | undefined;
    for (const spell of spells) {
      if (longest && spell.from < longest.until) {
        spell.run.overlaps = longest.number;
      } else {
        markFalseFailures(tangle);
        tangle = [];
      }
      tangle.push(spell);
      if (!longest || spell.until > longest.until) longest = spell;
    }
    markFalseFailures(tangle);
  }
}

function markFalseFailures(tangle: readonly Spell[]): void {
  if (tangle.length < 2) return;
  const successes = tangle.filter(({ run }) => run.status === 'succeeded');
  const worked = new Map(successes.map(({ version, number }) => [version, number]));
  for (const { run, version } of tangle) {
    if (run.status !== 'failed' || !worked.has(version)) continue;
    run.falseFailure = true;
    run.workedIn = worked.get(version);
  }
}
