import type { Deployment } from '../../contract/index.js';
import type { EventOf } from '../../domain/index.js';
import { placeOf } from '../incident.js';
import { type CheckerFactory, type Finding, firstFault, type LogEntry } from './checker.js';
import { type Call, inRealTime, shownBy } from './client-history.js';
import { type OpenDeployment, steadyTime } from './ledger.js';
import { firstOverlap } from './one-holder.js';
import { firstSecondStart } from './one-start.js';

/** What the log shows of the latest recovery. */
interface Recovery {
  readonly event: EventOf<'RecoveryStarted'>;
  readonly pauseEndings: EventOf<'RecoveryPauseEnded'>['data'][];
  /** The environments that have had a claim since. */
  readonly resumed: Set<string>;
}

/** When the store loses history, two holders never work at once and no fence repeats. */
export const safeRecovery: CheckerFactory = (ledger, { calls, work, losses = [] }) => {
  let recovery: Recovery | undefined;
  /** As they stood at that recovery. */
  const longestLeases = new WeakMap<object, number>();
  /** What was open at a recovery, and so may have been started in the lost part. */
  const doubtful = new WeakSet<OpenDeployment>();

  function unsafeClaim(entry: LogEntry, claim: EventOf<'DeploymentClaimed'>): string | undefined {
    if (!recovery || recovery.resumed.has(placeOf(claim))) return undefined;
    recovery.resumed.add(placeOf(claim));
    const { deploymentId, fence } = claim.data;
    const { fenceFloor, pauseSeconds } = recovery.event.data;
    if (fence < fenceFloor) return `${deploymentId} got fence ${fence}, below the recovery's ${fenceFloor}.`;
    const wasEnded = recovery.pauseEndings.some(
      ({ project, environment }) =>
        mayMatch(project, claim.project) && mayMatch(environment, claim.environment),
    );
    const pausedMs = steadyTime(claim) - steadyTime(recovery.event);
    const dueMs = 1000 * Math.max(pauseSeconds, longestLeases.get(ledger.place(entry) ?? {}) ?? 0);
    if (wasEnded || pausedMs >= dueMs) return undefined;
    return `${deploymentId} got the claim ${pausedMs} ms after a recovery, within its pause of ${dueMs} ms.`;
  }

  return {
    event(entry) {
      const { event } = entry;
      switch (event.type) {
        case 'RecoveryStarted':
          recovery = { event, pauseEndings: [], resumed: new Set() };
          for (const place of ledger.places()) {
            longestLeases.set(place, place.longestLeaseSeconds);
            for (const open of place.open.values()) doubtful.add(open);
          }
          return undefined;
        case 'RecoveryPauseEnded':
          return void recovery?.pauseEndings.push(event.data);
        case 'DeploymentClaimed':
          return unsafeClaim(entry, event);
        case 'DeploymentStarted': {
          const started = ledger.subject(entry);
          if (!started || !doubtful.has(started)) return undefined;
          return `${started.id} was started after a recovery, although it may have run before.`;
        }
        default:
          return undefined;
      }
    },
    // Only the clients remember what the log has forgotten.
    end: () =>
      losses.length === 0
        ? undefined
        : (firstOverlap(work) ??
          firstRepeatedFence(calls) ??
          firstFallingFence(calls) ??
          firstSecondStart(calls)),
  };
};

/** Looks only at the two ends of a pattern, so it errs towards a match, and raises no false alarm. */
function mayMatch(pattern: string, name: string): boolean {
  const [start = '', ...rest] = pattern.split('*');
  return rest.length === 0 ? name === pattern : name.startsWith(start) && name.endsWith(rest.at(-1) ?? '');
}

function firstRepeatedFence(calls: readonly Call[] | undefined): Finding | undefined {
  const owners = new Map<string, string>();
  return firstFault(calls, (call) => {
    for (const deployment of shownBy(call)) {
      const { id, fence } = deployment;
      if (fence === null) continue;
      const key = `${placeOf(deployment)} ${fence}`;
      const owner = owners.get(key) ?? id;
      if (owner !== id) return `${owner} and ${id} were both given fence ${fence}.`;
      owners.set(key, id);
    }
    return undefined;
  });
}

/** A request that was sent after a fence had been given must get a higher one. */
function firstFallingFence(calls: readonly Call[] = []): Finding | undefined {
  const highest = new Map<string, number>();
  const learn = (deployment: Deployment): void => {
    const place = placeOf(deployment);
    highest.set(place, Math.max(deployment.fence ?? 0, highest.get(place) ?? 0));
  };
  const keys = new Set<string>();
  return inRealTime(calls, learn, ({ route, idempotencyKey, reply }) => {
    const isRepeat = idempotencyKey !== undefined && keys.has(idempotencyKey);
    if (idempotencyKey !== undefined) keys.add(idempotencyKey);
    const { granted, deployment } = reply?.body ?? {};
    if (isRepeat || !granted || !deployment || (route !== 'publish' && route !== 'rollback'))
      return undefined;
    const given = highest.get(placeOf(deployment)) ?? 0;
    if ((deployment.fence ?? 0) > given) return undefined;
    return `${deployment.id} was given fence ${deployment.fence}, after fence ${given} had been given.`;
  });
}
