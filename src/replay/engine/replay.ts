import { groupBy } from '../../collections/group-by.js';
import { OnConflict } from '../../contract/index.js';
import { count } from '../../wording/index.js';
import { byEnvironment, type Incident, type Recording, type Run } from '../incident.js';
import { markOverlaps } from '../overlaps.js';
import { type Lane, summarize, type Summary } from '../report/summary.js';
import { behaviourAssumptions, changesNothing, type WhatIf } from './behaviour.js';
import { ConditionHistory } from './condition-history.js';
import { type Difference, type ExactReplay, replayExactly } from './exact-replay.js';
import { Simulation } from './simulation.js';
import { withoutClockSteps } from './without-clock-steps.js';

export interface Replay {
  /** The first request, or the start of the export if that is later. Offsets count from here. */
  readonly from: number;
  /** The last thing that happens on either side. */
  readonly until: number;
  readonly whatIf: WhatIf;
  readonly assumptions: readonly string[];
  readonly observed: Summary;
  readonly replayed: Summary;
  /** For an export replayed with no change: where the rules decide otherwise than it records. Else null. */
  readonly differences: readonly Difference[] | null;
  /** Decisions of release 0.1 that today's rules would make differently. They are no fault, and the replay follows them. */
  readonly takenAsRecorded: readonly Difference[];
  /** One for each request, so that lane `n` is `lanes[n - 1]`. */
  readonly lanes: readonly Lane[];
  readonly recording?: Recording;
}

/**
 * Runs an incident through the real rules on a virtual clock. The same input always gives the same result.
 * @param onRequest Called once for each request played, to show progress.
 */
export function replay(incident: Incident, whatIf: WhatIf = {}, onRequest = (): void => {}): Replay {
  const { requests, recording } = incident;
  const runs = new Map<number, Run>();
  const assumptions = [...incident.assumptions];
  const input = { incident, whatIf, history: new ConditionHistory(recording), runs, onRequest };
  let exact: ExactReplay | undefined;
  if (recording && changesNothing(whatIf)) {
    exact = replayExactly(recording, input);
  } else {
    const steady = withoutClockSteps(incident);
    for (const inEnvironment of byEnvironment(steady.requests))
      new Simulation(inEnvironment, { ...input, incident: steady }).run();
    assumptions.push(...behaviourAssumptions(incident, runs));
  }
  const { differences = null, takenAsRecorded = [], unverifiable = 0 } = exact ?? {};
  if (unverifiable > 0)
    assumptions.push(
      `Taken as recorded: ${count(unverifiable, 'refusal')} by a policy that looks at an environment which is not in the export.`,
    );
  if (takenAsRecorded.length > 0) {
    const decisions = count(takenAsRecorded.length, 'decision');
    assumptions.push(
      `Taken as recorded: ${decisions} of release 0.1 that today's rules would make differently.`,
    );
  }

  const lanes = requests.map((entry): Lane => {
    // Only a rollback is refused without a trace: under another policy, its target may not have succeeded.
    const refused: Run = {
      status: 'rejected',
      answer: 400,
      endedAt: entry.at,
      reason: 'no_rollback_target',
    };
    return { replayed: runs.get(entry.number) ?? refused, ...entry };
  });
  markOverlaps(lanes, (lane) => lane.replayed);
  const from = lanes.find((lane) => !lane.carriedOver)?.at ?? recording?.since ?? 0;
  return {
    from: lanes[0]?.carriedOver && recording ? recording.since : from,
    until: lanes.reduce(
      (last, lane) => Math.max(last, lastSeen(lane.observed), lastSeen(lane.replayed)),
      from,
    ),
    whatIf,
    assumptions,
    observed: summarize(lanes, 'observed', recording),
    replayed: summarize(lanes, 'replayed', recording),
    differences,
    takenAsRecorded,
    lanes,
    recording,
  };
}

function lastSeen({ lateResult, endedAt, startedAt, claimedAt, queuedAt }: Run): number {
  return lateResult?.at ?? endedAt ?? startedAt ?? claimedAt ?? queuedAt ?? 0;
}

export interface Comparison {
  readonly assumptions: readonly string[];
  readonly observed: Summary;
  readonly policies: Record<OnConflict, Summary>;
}

/** The incident under each `onConflict` policy. */
export function comparePolicies(incident: Incident, whatIf: WhatIf = {}, onRequest?: () => void): Comparison {
  const results = OnConflict.options.map((onConflict) => {
    const { assumptions, observed, replayed } = replay(incident, { ...whatIf, onConflict }, onRequest);
    return { onConflict, assumptions, observed, replayed };
  });
  const assumed = results.flatMap(({ onConflict, assumptions }) =>
    assumptions.map((text) => ({ onConflict, text })),
  );
  return {
    assumptions: [...groupBy(assumed, ({ text }) => text)].map(([text, under]) =>
      under.length === results.length ? text : `${text} (${under.map((each) => each.onConflict).join(', ')})`,
    ),
    observed: results[0]?.observed as Summary,
    policies: Object.fromEntries(
      results.map((each) => [each.onConflict, each.replayed]),
    ) as Comparison['policies'],
  };
}
