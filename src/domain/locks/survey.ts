import { environmentKey } from '../../collections/environment-key.js';
import { groupBy } from '../../collections/group-by.js';
import type { EnvironmentRef, LockSet } from '../../contract/index.js';
import type { Conditions } from '../conditions.js';
import type { EnvironmentForRules } from '../environment.js';
import { recoveryPause } from '../recovery.js';
import { lockNeeds } from './claims.js';
import type { LockNeeds } from './commands.js';
import { requiredLocks } from './required.js';
import {
  areSameLocks,
  isGranted,
  type LockState,
  type LockTicket,
  type LockUser,
  missingLocks,
} from './tickets.js';

/* What only a look across environments can show. Give these functions those that are busy, and those with tickets. */

const placeOf = ({ project, name }: EnvironmentForRules): EnvironmentRef => ({ project, environment: name });

/** Where `settleLocks` has work to do: after a crash, or when a freeze, a policy or the time has changed things. */
export function unsettledEnvironments(
  environments: readonly EnvironmentForRules[],
  state: LockState,
  conditions: Conditions,
): EnvironmentRef[] {
  const tickets = groupBy(state.tickets, environmentKey);
  return environments
    .filter(
      (each) => !isSettled(tickets.get(environmentKey(placeOf(each))) ?? [], lockNeeds(each, conditions)),
    )
    .map(placeOf);
}

function isSettled(tickets: readonly LockTicket[], { holderId, heldIds, waiter }: LockNeeds): boolean {
  const isNeeded = ({ status, deploymentId, locks }: LockTicket): boolean => {
    if (status === 'waiting')
      return deploymentId === waiter?.deploymentId && areSameLocks(locks, waiter.locks);
    return status === 'kept' ? heldIds.includes(deploymentId) : deploymentId === holderId;
  };
  return tickets.every(isNeeded) && (!waiter || !tickets.every(isGranted));
}

/**
 * Those who count as having locks without a ticket: a holder or a hold from before a policy gave it the lock, and a
 * holder that a recovery may have forgotten. After a recovery, `environments` must include the idle ones.
 */
export function unticketedUsers(
  environments: readonly EnvironmentForRules[],
  state: LockState,
  conditions: Conditions,
): LockUser[] {
  const granted = grantedLocks(state.tickets);
  const users: LockUser[] = [];
  for (const environment of environments) {
    const place = placeOf(environment);
    const { holder, policyHolds = [] } = environment;
    const present = [
      ...(holder
        ? [{ ...holder, deploymentId: holder.id, status: 'holding' as const, had: holder.locks }]
        : []),
      ...policyHolds.map((hold) => ({
        ...hold,
        status: 'kept' as const,
        had: granted.get(hold.deploymentId),
      })),
    ];
    for (const { deploymentId, kind, status, had } of present) {
      const locks = missingLocks(requiredLocks(conditions, { ...place, kind }) ?? {}, had);
      if (locks)
        users.push({
          ...place,
          deploymentId,
          locks,
          status,
          since: status === 'holding' ? holder!.claimedAt : null,
        });
    }
  }
  return [...users, ...longestPauses(environments, conditions)];
}

/** Everyone who has or awaits locks, each once. A survey that ran before `state` was read may have missed a ticket. */
export function lockUsers({ tickets }: LockState, unticketed: readonly LockUser[]): LockUser[] {
  const granted = grantedLocks(tickets);
  const without = unticketed.filter(({ deploymentId, locks }) =>
    missingLocks(locks, granted.get(deploymentId)),
  );
  return [...without, ...tickets];
}

function grantedLocks(tickets: readonly LockTicket[]): Map<string | null, LockSet> {
  return new Map(tickets.filter(isGranted).map(({ deploymentId, locks }) => [deploymentId, locks]));
}

/** For each lock and mode, the environment that stays paused for longest. Thousands may be paused, and one is enough. */
function longestPauses(environments: readonly EnvironmentForRules[], conditions: Conditions): LockUser[] {
  const longest = new Map<string, LockUser>();
  for (const environment of environments) {
    const until = recoveryPause(environment, conditions)?.until;
    if (!until) continue;
    const place = placeOf(environment);
    const paused = {
      ...place,
      deploymentId: null,
      status: 'recovery',
      since: conditions.recovery!.at,
      until,
    } as const;
    for (const [name, mode] of Object.entries(requiredLocks(conditions, place) ?? {})) {
      const key = `${mode} ${name}`;
      if (until > (longest.get(key)?.until ?? '')) longest.set(key, { ...paused, locks: { [name]: mode } });
    }
  }
  return [...longest.values()];
}
