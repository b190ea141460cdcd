import type { DeploymentState } from './deployment.js';
import { isoTime, msOf } from './time.js';

/*
 * The clock that stamps events can be stepped. Each time therefore comes with the sum of the steps before it, its
 * shift. A time less its shift is steady time, which no step moves, and durations are measured by that.
 */

export interface ClockShift {
  /** Absent for 0. */
  readonly clockShiftMs?: number;
}

/** The shift with which each of a deployment's times was set. `notBefore` shares that of `waitingSince`. */
export interface DeploymentShifts {
  readonly expiresAt?: number;
  readonly startedAt?: number;
  readonly waitingSince?: number;
}

export function steadyTime({ at, clockShiftMs = 0 }: { readonly at: string } & ClockShift): number {
  return msOf(at) - clockShiftMs;
}

/** What a clock with the shift `to` shows at the moment when one with the shift `from` showed `time`. */
export function shifted(time: string, from: number | undefined, to: ClockShift): number {
  return Date.parse(time) - (from ?? 0) + (to.clockShiftMs ?? 0);
}

/** The deployment with the shift of an event noted for the times that it has set. */
export function noteShift(
  deployment: DeploymentState,
  set: Partial<Record<keyof DeploymentShifts, string | null>>,
  { clockShiftMs }: ClockShift,
): DeploymentState {
  let { shifts } = deployment.internal;
  for (const field of ['expiresAt', 'startedAt', 'waitingSince'] as const) {
    if (set[field] && shifts?.[field] !== clockShiftMs) shifts = { ...shifts, [field]: clockShiftMs };
  }
  const { internal } = deployment;
  return shifts === internal.shifts ? deployment : { ...deployment, internal: { ...internal, shifts } };
}

/** For readers: the deployment with its deadlines as the clock will show them, whatever steps it has made since. */
export function withDeadlinesOn(clock: ClockShift, deployment: DeploymentState): DeploymentState {
  const { expiresAt, notBefore, internal } = deployment;
  const isWaiting = notBefore !== null && deployment.status === 'queued';
  const hasStepped = clock.clockShiftMs !== (internal.shifts?.expiresAt ?? 0);
  if (clock.clockShiftMs === undefined || !(hasStepped || isWaiting)) return deployment;
  return {
    ...deployment,
    expiresAt: expiresAt && isoTime(shifted(expiresAt, internal.shifts?.expiresAt, clock)),
    notBefore: isWaiting ? isoTime(shifted(notBefore, internal.shifts?.waitingSince, clock)) : notBefore,
  };
}
