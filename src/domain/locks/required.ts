import type {
  EnvironmentRef,
  Kind,
  LockMode,
  LockSet,
  Policy,
  REHEARSAL_PREFIX,
} from '../../contract/index.js';
import type { Conditions } from '../conditions.js';
import { policiesFor, type PolicySet } from '../policies/policy-set.js';

const REHEARSALS: typeof REHEARSAL_PREFIX = '_replay/';

/** The locks that the policies ask of a kind of request, or of any kind. */
export function requiredLocks(
  { policies }: Pick<Conditions, 'policies'>,
  place: EnvironmentRef & { readonly kind?: Kind },
): LockSet | undefined {
  return locksOf(policiesFor(policies, place), place.project);
}

/** If the policies disagree, exclusive wins. A rehearsal deploys nothing, and must not keep real deployments out. */
export function locksOf(policies: readonly Policy[], project: string): LockSet | undefined {
  if (project.startsWith(REHEARSALS)) return undefined;
  let required: Map<string, LockMode> | undefined;
  for (const { locks } of policies) {
    if (!locks) continue;
    for (const [name, mode] of Object.entries(locks))
      if (required?.get(name) !== 'exclusive') (required ??= new Map()).set(name, mode);
  }
  return required && Object.fromEntries(required);
}

const namesBySet = new WeakMap<PolicySet, boolean>();

/** Whether any policy names a lock. It is asked after every append, so the answer is kept. */
export function namesLocks(policies: PolicySet | undefined): boolean {
  if (!policies) return false;
  const names =
    namesBySet.get(policies) ?? policies.items.some(({ locks = {} }) => Object.keys(locks).length > 0);
  namesBySet.set(policies, names);
  return names;
}
