import type { AttentionReason } from '../contract/index.js';
import { changesTarget, type DeploymentState } from './deployment.js';
import type { EnvironmentState } from './environment.js';
import type { EnvironmentEvent } from './events.js';

/** How long a failure is listed if it left `live` certain and nothing has succeeded in its place. */
const LISTED_FOR_MS = 7 * 24 * 3600 * 1000;

const FOR_EVER = Number.MAX_SAFE_INTEGER;

/** A deployment that went wrong. */
export interface Failure extends Pick<
  DeploymentState,
  'id' | 'kind' | 'version' | 'actor' | 'principal' | 'requestedAt'
> {
  readonly reason: AttentionReason;
  readonly at: string;
}

/** An environment with the failures that no later success has made good, newest first. No decision needs them. */
export type WatchedEnvironment = EnvironmentState & { readonly failures?: readonly Failure[] };

function reasonIn(
  event: EnvironmentEvent,
  id: string,
  { liveUncertain, holds }: EnvironmentState,
): AttentionReason | undefined {
  if (event.type === 'DeploymentFailed') return 'failed';
  if (event.type === 'DeploymentAbandoned') return 'abandoned';
  const mayCastDoubt = event.type === 'DeploymentCancelled' || event.type === 'LateResultReported';
  return mayCastDoubt && (liveUncertain === id || holds.includes(id)) ? 'uncertain' : undefined;
}

/** A deploy that succeeds does not make a failed migration good, nor does an older request make a newer one good. */
function makesGood(success: DeploymentState, failure: Failure): boolean {
  const isInItsPlace = success.kind === 'destroy' || changesTarget(success) === changesTarget(failure);
  return isInItsPlace && success.requestedAt >= failure.requestedAt;
}

/** `environment` and `deployment` are as `event` left them. */
export function noteFailures(
  environment: WatchedEnvironment,
  event: EnvironmentEvent,
  deployment: DeploymentState | undefined,
): WatchedEnvironment {
  if (!deployment) return environment;
  const { failures = [], holds, liveUncertain } = environment;
  const { id, kind, version, actor, principal, requestedAt } = deployment;
  const stillMatters = (failure: Failure): boolean =>
    holds.includes(failure.id) || failure.id === liveUncertain;

  if (event.type === 'DeploymentSucceeded' && failures.length > 0) {
    const isOpen = (failure: Failure): boolean =>
      failure.reason !== 'uncertain' && !makesGood(deployment, failure);
    return {
      ...environment,
      failures: failures.filter((failure) => stillMatters(failure) || isOpen(failure)),
    };
  }
  // Whoever releases a hold has looked at it.
  if (event.type === 'HoldReleased')
    return {
      ...environment,
      failures: failures.filter((failure) => failure.id !== id || stillMatters(failure)),
    };
  const reason = reasonIn(event, id, environment);
  if (!reason) return environment;
  const latest = { id, kind, version, actor, principal, requestedAt, reason, at: event.at };
  // Of the others, only the last task and the last deploy are kept.
  const others = failures.filter(
    (failure) =>
      failure.id !== id && (stillMatters(failure) || changesTarget(failure) !== changesTarget(latest)),
  );
  return { ...environment, failures: [latest, ...others] };
}

/** What a person should look at in an environment, and the time at which it leaves the list by itself. */
export function attentionFor(
  environment: WatchedEnvironment,
): (Failure & { readonly until: number }) | undefined {
  const { failures = [], holds, liveUncertain } = environment;
  const held = failures.find(({ id }) => holds.includes(id));
  if (held) return { ...held, reason: 'held', until: FOR_EVER };
  const [latest] = failures;
  return latest && { ...latest, until: liveUncertain ? FOR_EVER : Date.parse(latest.at) + LISTED_FOR_MS };
}
