import type { Conditions, PolicySet } from '../../domain/index.js';

type Rule = 'locks' | 'workers';

const reduced = { locks: new WeakMap<PolicySet, PolicySet>(), workers: new WeakMap<PolicySet, PolicySet>() };

/** The conditions with a rule taken out of every policy, where a replay does not have the facts that the rule needs. */
export function withoutRule(rule: Rule, conditions: Conditions): Conditions {
  const { policies } = conditions;
  if (!policies) return conditions;
  // A set of policies keeps its index only for as long as it is the same object.
  const rest = reduced[rule].get(policies) ?? {
    ...policies,
    items: policies.items.map((policy) => ({ ...policy, [rule]: undefined })),
  };
  reduced[rule].set(policies, rest);
  return { ...conditions, policies: rest };
}
