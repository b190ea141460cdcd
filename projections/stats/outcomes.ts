import { type DeploymentState, type EnvironmentEvent, steadyTime } from '../../src/domain/index.js';
import type { Observation } from '../view.js';

/** What the time to restore needs to know of an environment, in steady time. */
export interface Health {
  /** When the latest deploy or rollback that had started came to its end. */
  readonly changedAt?: number;
  /** Set from a failure until the next success. */
  readonly brokenAt?: number;
}

interface Outcome {
  readonly health: Health;
  readonly observations: Observation[];
}

/** What to count for a deployment that had started, and that `event` has ended. */
export function outcomeOf(
  ended: DeploymentState,
  startedAt: string,
  event: EnvironmentEvent,
  health: Health = {},
): Outcome {
  const { kind, status, rollbackTo, internal } = ended;
  // Once an environment is gone, there is nothing to restore.
  if (kind !== 'deploy')
    return { health: kind === 'destroy' && status === 'succeeded' ? {} : health, observations: [] };

  const now = steadyTime(event);
  if (status === 'cancelled') return { health: { ...health, changedAt: now }, observations: [] };
  const isRollback = rollbackTo !== null;
  // A rollback shows that the change before it was bad, although that may have been reported as a success.
  const brokenAt = health.brokenAt ?? (isRollback ? health.changedAt : undefined);
  const ms = now - steadyTime({ at: startedAt, clockShiftMs: internal.shifts?.startedAt });
  if (status !== 'succeeded') {
    return {
      health: { changedAt: now, brokenAt: brokenAt ?? now },
      observations: isRollback ? [] : [{ measure: 'failed', ms }],
    };
  }
  const observations: Observation[] = [{ measure: isRollback ? 'rollback' : 'succeeded', ms }];
  if (brokenAt !== undefined) observations.push({ measure: 'restore', ms: now - brokenAt });
  return { health: { changedAt: now }, observations };
}
