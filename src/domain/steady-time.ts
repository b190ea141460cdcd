import type { DeploymentState } from './deployment.js';
import type { ClockShift } from './events.js';
import { isoTime } from './time.js';

/*
 * The clock that stamps events can be stepped. Each time therefore comes with the sum of the steps before it, its
 * shift. A time less its shift is steady time, which no step moves, and durations are measured by that.
 */

export function steadyTime({ at, clockShiftMs = 0 }: { readonly at: string } & ClockShift): number {
  return Date.parse(at) - clockShiftMs;
}

export function steadyNow({ now, clockShiftMs = 0 }: { readonly now: number } & ClockShift): number {
  return now - clockShiftMs;
}

/** What a clock with the shift `to` shows at the moment when one with the shift `from` showed `time`. */
export function shifted(time: string, from: number | undefined, to: ClockShift): number {
  return Date.parse(time) - (from ?? 0) + (to.clockShiftMs ?? 0);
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
