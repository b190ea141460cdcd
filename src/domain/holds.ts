import type { Kind } from '../contract/index.js';
import { type DeploymentState, isPlainDeploy } from './deployment.js';
import { steadyTime } from './steady-time.js';

/** The deployments that keep an environment frozen until someone releases them. */
export interface Holds {
  readonly holds: readonly string[];
  /** Those of `holds` that failed. The others were abandoned. */
  readonly failureHolds?: readonly string[];
  /** Those of `holds` that a policy asked for. */
  readonly policyHolds?: readonly { readonly deploymentId: string; readonly kind: Kind }[];
}

/** The option that makes a deployment leave a hold, given how it ended. */
export function holdOptionFor(ended: DeploymentState): 'holdOnAbandon' | 'holdOnFailure' | undefined {
  if (ended.status === 'abandoned') return ended.reason === 'forced' ? undefined : 'holdOnAbandon';
  // A migration that is stopped half-way is as bad as one that fails, and one that is promoted has the kind `deploy`.
  const isUnsafeToStop = !isPlainDeploy(ended) || Object.values(ended.locks ?? {}).includes('exclusive');
  // Any other deploy may be cancelled to make way for the next. No one has chosen that if it timed out or got a signal.
  const isMakingWay = !isUnsafeToStop && ended.cancelRequested && !hasOverrun(ended);
  const hasFailed = ended.status === 'failed' || (ended.status === 'cancelled' && !isMakingWay);
  return hasFailed ? 'holdOnFailure' : undefined;
}

function hasOverrun({ maxRunSeconds, startedAt, endedAt, internal: { shifts } }: DeploymentState): boolean {
  if (maxRunSeconds === null || startedAt === null || endedAt === null) return false;
  const start = steadyTime({ at: startedAt, clockShiftMs: shifts?.startedAt });
  return steadyTime({ at: endedAt, clockShiftMs: shifts?.endedAt }) - start >= 1000 * maxRunSeconds;
}

/** For a deployment that had started. Nothing if it leaves no hold. */
export function holdsAfterEnd(before: Holds, ended: DeploymentState): Holds | undefined {
  const option = holdOptionFor(ended);
  if (!option || !ended[option]) return undefined;
  const { id, kind, internal } = ended;
  const { holds, failureHolds, policyHolds } = before;
  return {
    holds: [...holds, id],
    failureHolds: option === 'holdOnFailure' ? [...(failureHolds ?? []), id] : failureHolds,
    policyHolds: internal.byPolicy?.[option]
      ? [...(policyHolds ?? []), { deploymentId: id, kind }]
      : policyHolds,
  };
}

export function holdsAfterRelease({ holds, failureHolds, policyHolds }: Holds, released: string): Holds {
  return {
    holds: holds.filter((id) => id !== released),
    failureHolds: failureHolds?.filter((id) => id !== released),
    policyHolds: policyHolds?.filter(({ deploymentId }) => deploymentId !== released),
  };
}
