import type { ActiveFreeze, RecoveryCause } from '../contract/index.js';
import type { Conditions, Recovery } from './conditions.js';
import type { DeploymentState } from './deployment.js';
import type { EnvironmentForRules } from './environment.js';
import { type CommandContext, createEvent, type EventOf, SYSTEM_PRINCIPAL } from './events.js';
import { matchesPattern } from './patterns.js';
import { shifted, steadyTime } from './steady-time.js';
import { isoTime } from './time.js';

/*
 * What follows when the store may have lost history. One event in the control stream says so, and every environment
 * is judged by it, since the log cannot know which of them the lost events were about.
 */

const LEAST_FENCE_GAP = 1000;

export type RecoveryEvent = EventOf<'RecoveryStarted' | 'RecoveryPauseExtended' | 'RecoveryPauseEnded'>;

export function evolveRecovery(recovery: Recovery | null, event: RecoveryEvent): Recovery | null {
  const extensions = recovery?.pauseExtendedFor;
  if (event.type === 'RecoveryStarted') {
    const { data, at, clockShiftMs } = event;
    // A holder that the last recovery forgot may still be at work.
    const sinceLastMs = recovery ? steadyTime(event) - steadyTime(recovery) : 0;
    const pauseExtendedFor = extensions?.filter(({ pauseSeconds }) => 1000 * pauseSeconds > sinceLastMs);
    return { ...data, at, clockShiftMs, pauseEndedFor: [], pauseExtendedFor };
  }
  if (event.type === 'RecoveryPauseExtended')
    return recovery && { ...recovery, pauseExtendedFor: [...(extensions ?? []), event.data] };
  const { project, environment } = event.data;
  return recovery && { ...recovery, pauseEndedFor: [...recovery.pauseEndedFor, { project, environment }] };
}

/**
 * Fences go on from the time in milliseconds, which is above every fence given before, even a forgotten one. In case
 * the clock is behind, `mayHaveGiven` is the highest fence that anything outside the log points to.
 */
export function startRecovery(
  previous: Recovery | null,
  facts: { readonly cause: RecoveryCause; readonly detail: string; readonly pauseSeconds: number },
  context: CommandContext,
  mayHaveGiven = 0,
): EventOf<'RecoveryStarted'> {
  // The clock may be behind the last floor, so the time since then counts as well.
  const sincePrevious = previous ? Math.max(context.now - Date.parse(previous.at), LEAST_FENCE_GAP) : 0;
  const fenceFloor = Math.max(
    context.now,
    (previous?.fenceFloor ?? 0) + sincePrevious,
    mayHaveGiven + LEAST_FENCE_GAP,
  );
  return createEvent(context, 'RecoveryStarted', { ...facts, fenceFloor });
}

/** How long a recovery pauses an environment, not counting the leases that the environment's own events show. */
export function leastPauseSeconds(recovery: Recovery, project: string, environment: string): number {
  const extensions = (recovery.pauseExtendedFor ?? []).filter(
    (extension) => extension.project === project && extension.environment === environment,
  );
  return Math.max(...[recovery, ...extensions].map(({ pauseSeconds }) => pauseSeconds));
}

/** The pause in which holders that the log has forgotten come to a stop, while it lasts. */
export function recoveryPause(
  environment: EnvironmentForRules,
  conditions: Conditions,
): ActiveFreeze | undefined {
  const { recovery, now } = conditions;
  // A request that was accepted since the recovery shows that the pause is over here, however long its own lease.
  if (!recovery || environment.afterRecovery === recovery.fenceFloor) return undefined;
  const until =
    shifted(recovery.at, recovery.clockShiftMs, conditions) +
    1000 *
      Math.max(
        leastPauseSeconds(recovery, environment.project, environment.name),
        environment.longestLeaseSeconds,
      );
  const hasBeenEnded = recovery.pauseEndedFor.some(
    (ended) =>
      matchesPattern(ended.project, environment.project) &&
      matchesPattern(ended.environment, environment.name),
  );
  if (until <= now || hasBeenEnded) return undefined;
  return {
    name: 'recovery',
    reason: `The store may have lost history, so deploys that it has forgotten get time to stop. Cause: ${recovery.detail}`,
    by: SYSTEM_PRINCIPAL,
    until: isoTime(until),
    deploymentId: null,
    recovery: recovery.cause,
  };
}

/** Orchestrator work from before the recovery that shows no start. Its start may be among the lost events. */
export function mayHaveRunUnrecorded(deployment: DeploymentState, recovery: Recovery): boolean {
  return (
    deployment.runBy === 'orchestrator' &&
    deployment.startedAt === null &&
    (deployment.internal.afterRecovery ?? 0) < recovery.fenceFloor
  );
}

/** Whether a forgotten deploy may have followed the live one. Only a claim made since the recovery rules that out. */
export function isLiveFromBeforeRecovery(
  { live }: EnvironmentForRules,
  recovery: Recovery | null | undefined,
): boolean {
  return live !== null && (live.fence ?? 0) < (recovery?.fenceFloor ?? 0);
}

/** What `liveUncertain` names if a forgotten deploy may have changed the target, even one on which the log has nothing live. */
export function doubtAfterRecovery(
  environment: EnvironmentForRules,
  recovery: Recovery | null | undefined,
): string | null {
  const { live, destroyed, versions } = environment;
  if (live) return isLiveFromBeforeRecovery(environment, recovery) ? live.id : null;
  const emptiedAtFence = destroyed ? (versions.destroyedAtFence ?? 0) : 0;
  return recovery && emptiedAtFence < recovery.fenceFloor ? 'unknown' : null;
}

export function nextFence({ fence }: EnvironmentForRules, recovery: Recovery | null | undefined): number {
  return Math.max(fence + 1, recovery?.fenceFloor ?? 0);
}
