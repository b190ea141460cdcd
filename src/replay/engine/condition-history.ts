import { groupBy } from '../../collections/group-by.js';
import { type Conditions, steadyTime } from '../../domain/index.js';
import { NO_RESTRICTIONS, restrictionsAfter } from '../freezes.js';
import type { Recording, Restrictions } from '../incident.js';
import { commandOfDecision, type ReplayCommand } from './commands.js';
import { recordedDecisions } from './recorded-decisions.js';

/* Times here are steady, so that a step of the recorded clock neither stretches a deploy nor reorders requests. */

export interface TimedCommand extends ReplayCommand {
  readonly at: number;
}

interface Period {
  readonly from: number;
  readonly restrictions: Restrictions;
  /** -Infinity for never. */
  readonly resumedAt: number;
  readonly clockShiftMs: number;
}

/**
 * What happened around the requests, and would have under any policy: freezes, recoveries, outages, steps of the clock
 * and operators' commands.
 */
export class ConditionHistory {
  private readonly periods: Period[];
  private readonly interventions: Map<string, (TimedCommand & { environment: string })[]>;
  private readonly recoveries: number[] = [];

  constructor(recording: Recording | undefined) {
    const { freezes, recovery } = recording ?? NO_RESTRICTIONS;
    const events = recording?.events ?? [];
    let period: Period = {
      from: -Infinity,
      restrictions: { freezes, recovery },
      resumedAt: -Infinity,
      clockShiftMs: events[0]?.clockShiftMs ?? 0,
    };
    this.periods = [period];
    const begin = (from: number, change: Partial<Period>): void =>
      void this.periods.push((period = { ...period, ...change, from: Math.max(period.from, from) }));

    for (const event of events) {
      const { clockShiftMs = 0 } = event;
      const resumedAt = event.resumedAt ? Date.parse(event.resumedAt) - clockShiftMs : -Infinity;
      if (resumedAt > period.resumedAt) begin(resumedAt, { resumedAt });
      if (clockShiftMs !== period.clockShiftMs) begin(steadyTime(event), { clockShiftMs });
      if (event.environment !== null) continue;
      begin(steadyTime(event), { restrictions: restrictionsAfter(period.restrictions, event) });
      if (event.type === 'RecoveryStarted') this.recoveries.push(period.from);
    }
    this.interventions = groupBy(recording && [...interventionsIn(recording)], (each) => each.environment);
  }

  /** The conditions at a steady time, in terms of what the clock showed then. */
  at(time: number): Conditions & { readonly clockShiftMs: number } {
    const { restrictions, resumedAt, clockShiftMs } = this.periods.findLast(
      ({ from }) => from <= time,
    ) as Period;
    const { freezes, recovery } = restrictions;
    return {
      now: time + clockShiftMs,
      resumedAt: Math.max(0, resumedAt + clockShiftMs),
      clockShiftMs,
      freezes,
      recovery,
    };
  }

  nextChangeAfter(time: number): number {
    return this.periods.find(({ from }) => from > time)?.from ?? Infinity;
  }

  /** What operators send to an environment, and the saga when a recovery makes things due at once. */
  commandsFor(environment: string): TimedCommand[] {
    const sweeps = this.recoveries.map((at) => ({ at, command: { type: 'advance', environment } as const }));
    return [...(this.interventions.get(environment) ?? []), ...sweeps];
  }
}

function* interventionsIn(recording: Recording): Generator<TimedCommand & { environment: string }> {
  for (const { cause } of recordedDecisions(recording)) {
    if (!cause) continue;
    const { command, summary } = commandOfDecision(cause, cause);
    if (command.type === 'cancel' || command.type === 'forceRelease')
      yield { at: steadyTime(cause), environment: cause.environment, command, summary };
  }
}
