import { environmentKey } from '../collections/environment-key.js';
import type { EventOf } from '../domain/index.js';
import type { CheckerFactory } from './checker.js';
import { fits } from './fits.js';
import { CONTROL_LAG_MS, type LogEntry, type OpenDeployment, steadyTime } from './log-state.js';
import { firstFaultAfterLoss } from './lost-history.js';

/** What the log shows of the latest recovery. */
interface Recovery {
  readonly event: EventOf<'RecoveryStarted'>;
  readonly pauseEndings: EventOf<'RecoveryPauseEnded'>['data'][];
  /** By environment, the pause that a replica asked for, and the steady time at which it did. */
  readonly extensions: Map<string, { readonly pauseSeconds: number; readonly at: number }>;
  /** The environments that have had a claim since. */
  readonly resumed: Set<string>;
}

/** When the store loses history, two holders never work at once and no fence repeats. */
export const safeRecovery: CheckerFactory = (state, history) => {
  let recovery: Recovery | undefined;
  /** As they stood at that recovery. */
  const longestLeases = new WeakMap<object, number>();
  /** What was open at a recovery, and so may have been started in the lost part. */
  const doubtful = new WeakSet<OpenDeployment>();

  function unsafeClaim(entry: LogEntry, claim: EventOf<'DeploymentClaimed'>): string | undefined {
    if (!recovery || recovery.resumed.has(environmentKey(claim))) return undefined;
    recovery.resumed.add(environmentKey(claim));
    const { deploymentId, fence } = claim.data;
    const { fenceFloor, pauseSeconds } = recovery.event.data;
    if (fence < fenceFloor) return `${deploymentId} got fence ${fence}, below the recovery's ${fenceFloor}.`;
    const wasEnded = recovery.pauseEndings.some(
      ({ project, environment }) => fits(project, claim.project) && fits(environment, claim.environment),
    );
    const pausedMs = steadyTime(claim) - steadyTime(recovery.event);
    const extension = recovery.extensions.get(environmentKey(claim));
    const isKnown = extension && steadyTime(claim) - extension.at > CONTROL_LAG_MS;
    const longestLease = longestLeases.get(state.environment(entry) ?? {}) ?? 0;
    const dueMs = 1000 * Math.max(pauseSeconds, longestLease, isKnown ? extension.pauseSeconds : 0);
    if (wasEnded || pausedMs >= dueMs) return undefined;
    return `${deploymentId} got the claim ${pausedMs} ms after a recovery, within its pause of ${dueMs} ms.`;
  }

  return {
    event(entry) {
      const { event } = entry;
      if (event.type === 'DeploymentClaimed') return unsafeClaim(entry, event);
      if (event.type === 'RecoveryPauseEnded') recovery?.pauseEndings.push(event.data);
      if (event.type === 'RecoveryPauseExtended')
        recovery?.extensions.set(environmentKey(event.data), { ...event.data, at: steadyTime(event) });
      if (event.type === 'RecoveryStarted') {
        // A holder that the last recovery forgot may still be at work.
        const sinceLastMs = steadyTime(event) - steadyTime(recovery?.event ?? event);
        const running = [...(recovery?.extensions ?? [])].filter(
          ([, { pauseSeconds }]) => 1000 * pauseSeconds > sinceLastMs,
        );
        recovery = { event, pauseEndings: [], extensions: new Map(running), resumed: new Set() };
        for (const environment of state.environments()) {
          longestLeases.set(environment, environment.longestLeaseSeconds);
          for (const open of environment.open.values()) doubtful.add(open);
        }
      }
      const started = event.type === 'DeploymentStarted' && state.subject(entry);
      if (!started || !doubtful.has(started)) return undefined;
      return `${started.id} was started after a recovery, although it may have run before.`;
    },
    end: () => (history.losses?.length ? firstFaultAfterLoss(history) : undefined),
  };
};
