import { type Conditions, type EnvironmentEvent, steadyTime, SYSTEM_PRINCIPAL } from '../../domain/index.js';
import { restrictionsAfter } from '../freezes.js';
import { FREEZE_LAG_MS, type Recording, type Restrictions } from '../incident.js';

/** More changes than this around one decision are not looked through. */
const NEIGHBOURING_CHANGES = 20;

/** The events of one command, and what it was decided under. */
export interface RecordedDecision {
  readonly events: [EnvironmentEvent, ...EnvironmentEvent[]];
  /** The first event that the command itself caused. With none, only time passed. */
  cause?: EnvironmentEvent;
  /**
   * The likeliest first. A replica decides by its own copy of the freezes, so just around a change, the times in the
   * record do not settle which of them it saw.
   */
  readonly possibleConditions: () => Conditions[];
}

interface Period {
  readonly from: number;
  readonly restrictions: Restrictions;
}

export function* recordedDecisions(recording: Recording): Generator<RecordedDecision> {
  const periods = periodsOf(recording);
  let period = 0;
  let decision: RecordedDecision | undefined;
  for (const event of recording.events) {
    if (event.environment === null) {
      period++;
      continue;
    }
    if (decision && belongsTo(decision, event)) {
      decision.events.push(event);
    } else {
      if (decision) yield decision;
      decision = beginDecision(event, periods, period);
    }
    if (event.principal !== SYSTEM_PRINCIPAL) decision.cause ??= event;
  }
  if (decision) yield decision;
}

function periodsOf({ freezes, recovery, events }: Recording): Period[] {
  let restrictions: Restrictions = { freezes, recovery };
  const periods = [{ from: -Infinity, restrictions }];
  for (const event of events) {
    if (event.environment !== null) continue;
    restrictions = restrictionsAfter(restrictions, event);
    periods.push({ from: steadyTime(event), restrictions });
  }
  return periods;
}

function beginDecision(
  first: EnvironmentEvent,
  periods: readonly Period[],
  period: number,
): RecordedDecision {
  const events: RecordedDecision['events'] = [first];
  const possibleConditions = (): Conditions[] => {
    const { at, resumedAt, clockShiftMs = 0 } = first;
    const clock = { now: Date.parse(at), resumedAt: resumedAt ? Date.parse(resumedAt) : 0, clockShiftMs };
    // Workers leave no events, and change a decision only where a busy one postpones a start.
    const workers = events.some(({ type }) => type === 'StartPostponed') ? 'busy' : 'none';
    return restrictionsAround(periods, period, steadyTime(first)).map((restrictions) => ({
      ...clock,
      ...restrictions,
      workersFor: () => workers,
    }));
  };
  return { events, possibleConditions };
}

function restrictionsAround(periods: readonly Period[], index: number, time: number): Restrictions[] {
  const startsNear = (period: Period | undefined): boolean =>
    Math.abs((period?.from ?? Infinity) - time) <= FREEZE_LAG_MS;
  let [first, last] = [index, index];
  while (index - first < NEIGHBOURING_CHANGES && startsNear(periods[first])) first--;
  while (last - index < NEIGHBOURING_CHANGES && startsNear(periods[last + 1])) last++;
  const around = [...periods.slice(first, index + 1).reverse(), ...periods.slice(index + 1, last + 1)];
  return around.map(({ restrictions }) => restrictions);
}

function belongsTo({ events: [first], cause }: RecordedDecision, event: EnvironmentEvent): boolean {
  if (cause && event.type === 'PublishRequested') return false;
  return (
    first.requestId === event.requestId && first.at === event.at && first.environment === event.environment
  );
}
