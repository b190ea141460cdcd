import type { ActiveFreeze, AuditItem, Explanation } from '../contract/index.js';
import {
  activeFreezes,
  type AnyEvent,
  emptyEnvironment,
  type EventOf,
  evolveFreezes,
  evolvePolicies,
  evolveRecovery,
  FREEZE_EVENT_TYPES,
  freezeOf,
  isoTime,
  matchesPattern,
  NO_POLICIES,
} from '../domain/index.js';
import type { FreezeEvent, RestrictionEvent, Restrictions } from './incident.js';

export const NO_RESTRICTIONS: Restrictions = { freezes: [], recovery: null };

export function restrictionsAfter(before: Restrictions, event: RestrictionEvent): Restrictions {
  if (event.type === 'PolicySet' || event.type === 'PolicyRemoved')
    return { ...before, policies: evolvePolicies(before.policies ?? NO_POLICIES, event) };
  return event.type === 'FreezeSet' || event.type === 'FreezeLifted'
    ? { ...before, freezes: evolveFreezes(before.freezes, event) }
    : { ...before, recovery: evolveRecovery(before.recovery, event) };
}

type FreezeChangeType = FreezeEvent['type'] | 'HoldReleased';
/** An event that can end a freeze, a hold or a recovery's pause, or move its end. */
export type FreezeChange = EventOf<FreezeChangeType> | AuditItem<FreezeChangeType>;

export function isFreezeChange(event: AnyEvent | AuditItem): event is FreezeChange {
  return event.type === 'HoldReleased' || FREEZE_EVENT_TYPES.some((type) => type === event.type);
}

interface RefusedRequest {
  readonly project: string;
  readonly environment: string;
  readonly isRollback: boolean;
}

/** Adds when and how a freeze that refused a request came to an end, from the events since. */
export function withEnding(
  freeze: ActiveFreeze,
  request: RefusedRequest,
  later: readonly FreezeChange[],
  now: number,
): Explanation['freeze'] {
  let { until } = freeze;
  for (const event of later) {
    const { at, principal } = event;
    if (!isAbout(event, freeze, request) || (until !== null && until <= at)) continue;
    if (event.type === 'RecoveryStarted' || event.type === 'RecoveryPauseExtended') {
      until = isoTime(Math.max(Date.parse(until ?? at), Date.parse(at) + 1000 * event.data.pauseSeconds));
      continue;
    }
    const freezes = event.type === 'FreezeSet' ? [freezeOf(event)] : [];
    const environment = emptyEnvironment(request.project, request.environment);
    const [still] = activeFreezes(environment, { freezes, now: Date.parse(at), resumedAt: 0 });
    if (!still || (still.allowRollbacks && request.isRollback))
      return { ...freeze, until, endedAt: at, liftedBy: principal };
    until = still.until;
  }
  return {
    ...freeze,
    until,
    endedAt: until !== null && Date.parse(until) <= now ? until : null,
    liftedBy: null,
  };
}

function isAbout({ type, data }: FreezeChange, freeze: ActiveFreeze, request: RefusedRequest): boolean {
  const isPause = freeze.recovery !== undefined;
  switch (type) {
    case 'HoldReleased':
      return data.deploymentId === freeze.deploymentId;
    case 'RecoveryStarted':
      return isPause;
    case 'RecoveryPauseExtended':
    case 'RecoveryPauseEnded':
      return (
        isPause &&
        matchesPattern(data.project, request.project) &&
        matchesPattern(data.environment, request.environment)
      );
    case 'FreezeSet':
    case 'FreezeLifted':
      return !isPause && data.name === freeze.name;
  }
}
