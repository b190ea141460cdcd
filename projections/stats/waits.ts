import type { WaitingFor } from '../../src/contract/index.js';
import {
  activeFreezes,
  activeIn,
  type DeploymentState,
  type EnvironmentEvent,
  type EnvironmentState,
  isHeldBack,
  matchesPattern,
  readyAt,
  spanOf,
  steadyTime,
  waitingFor,
} from '../../src/domain/index.js';
import type { FreezeHistory } from './freeze-history.js';
import type { Observation } from '../view.js';

/** From this steady time on, what a deployment waited for, going by its project's events alone. */
type Phase = readonly [from: number, reason: WaitingFor, isBehindAnother: boolean];

/** By id, the phases of each deployment that has yet to start. */
export type Waits = Readonly<Record<string, readonly Phase[]>>;

/** `environment` is as `event` left it. */
export function waitsAfter(
  waits: Waits | undefined,
  environment: EnvironmentState,
  event: EnvironmentEvent,
): Waits | undefined {
  if (environment.queue.length === 0 && environment.holder?.startedAt !== null) return undefined;
  const conditions = {
    now: Date.parse(event.at),
    clockShiftMs: event.clockShiftMs,
    resumedAt: 0,
    freezes: [],
  };
  const after: Record<string, readonly Phase[]> = {};
  let isBehind = false;
  for (const deployment of activeIn(environment)) {
    const reason = deployment.startedAt === null ? waitingFor(deployment, environment, conditions) : null;
    if (reason) {
      const phases = waits?.[deployment.id] ?? [];
      const last = phases.at(-1);
      const isSame = last?.[1] === reason && last?.[2] === isBehind;
      after[deployment.id] = isSame ? phases : [...phases, [steadyTime(event), reason, isBehind]];
    }
    isBehind ||= reason !== 'approval';
  }
  return after;
}

/** A wait that an event has ended. */
export interface EndedWait {
  readonly phases: readonly Phase[];
  readonly deployment: DeploymentState;
  readonly environment: EnvironmentState;
  readonly event: EnvironmentEvent;
}

/** How long it waited for each reason, and whether that was a collision. */
export function observeWait(wait: EndedWait, history: FreezeHistory): Observation[] {
  const { phases, event } = wait;
  const shift = event.clockShiftMs ?? 0;
  const totals = new Map<WaitingFor, number>();
  let previous: WaitingFor | undefined;
  for (const [index, [from, recorded, isBehind]] of phases.entries()) {
    const end = (phases[index + 1]?.[0] ?? steadyTime(event)) + shift;
    for (let now = from + shift; now < end;) {
      const { reason, until } = reasonAt(now, recorded, wait, history);
      const ms = Math.min(until, end) - now;
      previous = reason !== 'turn' || isBehind ? reason : reasonWhileFree(wait.deployment, previous, ms);
      if (previous) totals.set(previous, (totals.get(previous) ?? 0) + ms);
      now = until;
    }
  }
  const observations = [...totals].map(([measure, ms]): Observation => ({ measure, ms }));
  return totals.has('turn') || totals.has('lock') ? [...observations, { measure: 'queued' }] : observations;
}

/** About the longest that Shiplock takes to notice the end of a wait. */
const HANDOVER_MS = 1000;

/**
 * With no one ahead and nothing else in its way, a deployment waits for its locks, which its project's events do not
 * record. Otherwise this is only the moment that it took to notice the end of the wait before.
 */
function reasonWhileFree(
  { locks, claimedAt, policies }: DeploymentState,
  previous: WaitingFor | undefined,
  ms: number,
): WaitingFor | undefined {
  // Only a claim names its locks.
  const mayNeedLocks = (claimedAt === null ? policies : locks) !== undefined;
  return mayNeedLocks && (previous === undefined || ms > HANDOVER_MS) ? 'lock' : previous;
}

/** Adds what changes with no event of the project: freezes, a recovery's pause, and the end of a debounce. */
function reasonAt(
  now: number,
  recorded: WaitingFor,
  { deployment, environment, event: { clockShiftMs } }: EndedWait,
  history: FreezeHistory,
): { reason: WaitingFor; until: number } {
  if (recorded === 'approval' || recorded === 'worker' || recorded === 'freeze')
    return { reason: recorded, until: Infinity };
  const { restrictions, until } = history.at(now);
  const freezes = restrictions.freezes.filter(
    (freeze) =>
      matchesPattern(freeze.project, environment.project) &&
      matchesPattern(freeze.environment, environment.name),
  );
  const inForce = activeFreezes(
    { ...environment, holds: [], afterRecovery: deployment.internal.afterRecovery },
    { now, resumedAt: 0, freezes, recovery: restrictions.recovery },
  );
  const debounceEnd = recorded === 'debounce' ? readyAt(deployment, { clockShiftMs }) : Infinity;
  const changes = [
    until,
    debounceEnd,
    ...freezes.map((freeze) => spanOf(freeze, now).from),
    ...inForce.map((freeze) => (freeze.until === null ? Infinity : Date.parse(freeze.until))),
  ];
  return {
    reason: isHeldBack(deployment, inForce) ? 'freeze' : now < debounceEnd ? recorded : 'turn',
    until: Math.min(...changes.filter((time) => time > now)),
  };
}
