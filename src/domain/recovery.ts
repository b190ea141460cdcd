import type { ActiveFreeze, RecoveryCause } from '../contract/index.js';
import type { Conditions, Recovery } from './conditions.js';
import type { DeploymentState } from './deployment.js';
import type { EnvironmentForRules } from './environment.js';
import { type CommandContext, createEvent, type EventOf, SYSTEM_PRINCIPAL } from './events.js';
import { matchesPattern } from './patterns.js';
import { shifted } from './steady-time.js';
import { isoTime } from './time.js';

/*
 * What follows when the store may have lost history. One event in the control stream says so, and every environment
 * is judged by it, since the log cannot know which of them the lost events were about.
 */

const LEAST_FENCE_GAP = 1000;

export type RecoveryEvent = EventOf<'RecoveryStarted' | 'RecoveryPauseEnded'>;

export function evolveRecovery(recovery: Recovery | null, event: RecoveryEvent): Recovery | null {
  if (event.type === 'RecoveryStarted')
    return { ...event.data, at: event.at, clockShiftMs: event.clockShiftMs, pauseEndedFor: [] };
  const { project, environment } = event.data;
  return recovery && { ...recovery, pauseEndedFor: [...recovery.pauseEndedFor, { project, environment }] };
}

/** Fences go on from the time in milliseconds, which is above every fence given before, even a forgotten one. */
export function startRecovery(
  previous: Recovery | null,
  facts: { readonly cause: RecoveryCause; readonly detail: string; readonly pauseSeconds: number },
  context: CommandContext,
): EventOf<'RecoveryStarted'> {
  // The clock may be behind the last floor, so the time since then counts as well.
  const sincePrevious = previous ? Math.max(context.now - Date.parse(previous.at), LEAST_FENCE_GAP) : 0;
  const fenceFloor = Math.max(context.now, (previous?.fenceFloor ?? 0) + sincePrevious);
  return createEvent(context, 'RecoveryStarted', { ...facts, fenceFloor });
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
    1000 * Math.max(recovery.pauseSeconds, environment.longestLeaseSeconds);
  const hasBeenEnded = recovery.pauseEndedFor.some(
    (ended) =>
      matchesPattern(ended.project, environment.project) &&
      matchesPattern(ended.environment, environment.name),
  );
  if (until <= now || hasBeenEnded) return undefined;
  return {
    name: 'recovery',
    reason: `The store may have lost history, so deploys that it has forgotten get time to stop. ${recovery.detail}`,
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

export function nextFence({ fence }: EnvironmentForRules, recovery: Recovery | null | undefined): number {
  return Math.max(fence + 1, recovery?.fenceFloor ?? 0);
}
