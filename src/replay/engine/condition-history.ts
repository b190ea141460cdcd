import { groupBy } from '../../collections/group-by.js';
import { type Command, type Conditions, steadyTime } from '../../domain/index.js';
import { NO_RESTRICTIONS, restrictionsAfter } from '../freezes.js';
import { FREEZE_LAG_MS, type Recording, type Restrictions } from '../incident.js';
import { commandOfDecision, type ReplayCommand } from './commands.js';
import { isPartOfChange, type RecordedDecision, recordedDecisions } from './recorded-decisions.js';

/* Times here are steady, so that a step of the recorded clock neither stretches a deploy nor reorders requests. */

/** More changes than this around one decision are not looked through. */
const NEIGHBOURING_CHANGES = 20;

const INTERVENTIONS: readonly Command['type'][] = ['cancel', 'forceRelease', 'approve', 'decline'];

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
 * What happened around the requests, whatever their settings: freezes, policies, recoveries, outages, steps of the clock,
 * and the commands of operators and approvers.
 */
export class ConditionHistory {
  private readonly periods: Period[];
  private readonly interventions: Map<string, (TimedCommand & { environment: string })[]>;
  private readonly recoveries: number[] = [];
  /** The periods that a change of freezes, policies or recoveries begins, after the first period. */
  private readonly changes: Period[];

  constructor(recording: Recording | undefined) {
    const { freezes, recovery, policies } = recording ?? NO_RESTRICTIONS;
    const events = recording?.events ?? [];
    let period: Period = {
      from: -Infinity,
      restrictions: { freezes, recovery, policies },
      resumedAt: -Infinity,
      clockShiftMs: events[0]?.clockShiftMs ?? 0,
    };
    [this.periods, this.changes] = [[period], [period]];
    const begin = (from: number, change: Partial<Period>): void =>
      void this.periods.push((period = { ...period, ...change, from: Math.max(period.from, from) }));

    for (const [index, event] of events.entries()) {
      const { clockShiftMs = 0 } = event;
      const resumedAt = event.resumedAt ? Date.parse(event.resumedAt) - clockShiftMs : -Infinity;
      if (resumedAt > period.resumedAt) begin(resumedAt, { resumedAt });
      if (clockShiftMs !== period.clockShiftMs) begin(steadyTime(event), { clockShiftMs });
      if (event.environment !== null) continue;
      const restrictions = restrictionsAfter(period.restrictions, event);
      // No decision saw half of a change.
      if (isPartOfChange(event, events[index - 1])) this.changes.pop();
      begin(steadyTime(event), { restrictions });
      this.changes.push({ ...period, from: steadyTime(event) });
      if (event.type === 'RecoveryStarted') this.recoveries.push(period.from);
    }
    this.interventions = groupBy([...interventionsIn(recording)], (each) => each.environment);
  }

  /** The conditions at a steady time, in terms of what the clock showed then. */
  at(time: number): Conditions & { readonly clockShiftMs: number } {
    const { restrictions, resumedAt, clockShiftMs } = this.periods.findLast(
      ({ from }) => from <= time,
    ) as Period;
    return {
      freezes: restrictions.freezes,
      recovery: restrictions.recovery,
      policies: restrictions.policies,
      now: time + clockShiftMs,
      resumedAt: Math.max(0, resumedAt + clockShiftMs),
      clockShiftMs,
    };
  }

  /**
   * What a recorded decision was made under, the likeliest first. A replica decides by its own copy of the control stream, so
   * just around a change it may have seen either side.
   */
  possibleFor({ events, changesBefore }: RecordedDecision): Conditions[] {
    const [{ at, resumedAt, clockShiftMs = 0 }] = events;
    const clock = { now: Date.parse(at), resumedAt: resumedAt ? Date.parse(resumedAt) : 0, clockShiftMs };
    // Workers leave no events, and change a decision only where a busy one postpones a start.
    const workers = events.some(({ type }) => type === 'StartPostponed') ? 'busy' : 'none';
    const { changes } = this;
    const isNear = (index: number): boolean =>
      Math.abs(index - changesBefore) <= NEIGHBOURING_CHANGES &&
      Math.abs((changes[index]?.from ?? Infinity) - steadyTime(events[0])) <= FREEZE_LAG_MS;
    let [first, last] = [changesBefore, changesBefore];
    while (isNear(first)) first--;
    while (isNear(last + 1)) last++;
    const around = [
      ...changes.slice(first, changesBefore + 1).reverse(),
      ...changes.slice(changesBefore + 1, last + 1),
    ];
    return around.map(({ restrictions }) => ({ ...clock, ...restrictions, workersFor: () => workers }));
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

function* interventionsIn(recording?: Recording): Generator<TimedCommand & { environment: string }> {
  for (const { cause } of recordedDecisions(recording)) {
    if (!cause) continue;
    const sent = commandOfDecision(cause, cause);
    if (INTERVENTIONS.includes(sent.command.type))
      yield { at: steadyTime(cause), environment: cause.environment, ...sent };
  }
}
