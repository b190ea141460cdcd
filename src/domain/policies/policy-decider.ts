import { stringify } from 'safe-stable-stringify';
import type {
  ApplyPoliciesAnswer,
  ApplyPoliciesBody,
  NamedPolicy,
  Policy,
  PolicyChange,
  Principal,
} from '../../contract/index.js';
import { type CommandContext, createEvent } from '../events.js';
import { covers, isInScope, type Scope } from '../patterns.js';
import { type PolicyEvent, policyOf, type PolicySet } from './policy-set.js';

export const MAX_POLICIES = 10_000;
/** Well within what the stores take in one append. */
const MAX_CHANGE_BYTES = 800_000;
/** So that no tenant uses up the room of all. */
export const POLICIES_PER_SCOPED_ADMIN = 200;

export interface PolicyCommand extends ApplyPoliciesBody {
  readonly by: Principal;
  /** The names of policies to remove, each of which must exist. */
  readonly remove?: readonly string[];
}

export interface PolicyRefusal {
  readonly refusal:
    | 'out_of_scope'
    | 'after_out_of_scope'
    | 'locks_need_no_scope'
    | 'policy_of_another'
    | 'no_such_policy'
    | 'policies_changed'
    | 'too_many_policies'
    | 'change_too_large';
  readonly name?: string;
}

export interface PoliciesChanged extends ApplyPoliciesAnswer {
  /** The given policies, as they are stored afterwards. */
  readonly stored: readonly Policy[];
}

const hasNoScope = (scope: Scope): boolean => isInScope(scope, { project: '*', environment: '*' });

function whyNotIn(scope: Scope, policy: NamedPolicy): PolicyRefusal['refusal'] | undefined {
  if (!isInScope(scope, policy)) return 'out_of_scope';
  // A lock holds up other projects, and protects them.
  if (policy.locks && !hasNoScope(scope)) return 'locks_need_no_scope';
  // The rule copies metadata out of that environment.
  return policy.after && !covers(scope.environments, policy.after.environment)
    ? 'after_out_of_scope'
    : undefined;
}

/** Whether the principal may replace or remove the policy: only if it could have set it. */
export function mayChangePolicy(principal: Principal, policy: Policy): boolean {
  return principal.role === 'admin' && whyNotIn(principal, policy) === undefined;
}

/** Any setting raises the highest revision, and any removal alone lowers the count. */
function fingerprintOf(policies: readonly Policy[]): string {
  return `${policies.length}-${policies.reduce((highest, { revision }) => Math.max(highest, revision), 0)}`;
}

function isAsGiven({ revision, by, setAt, ...stored }: Policy, given: NamedPolicy): boolean {
  return stringify(stored) === stringify(given);
}

function findChanges({ items }: PolicySet, command: PolicyCommand): PolicyChange[] | PolicyRefusal {
  const { by, policies, prune, remove = [] } = command;
  const others = new Map(items.map((policy) => [policy.name, policy]));
  const changes: PolicyChange[] = [];
  for (const after of policies) {
    const { name } = after;
    const before = others.get(name) ?? null;
    others.delete(name);
    const refusal = whyNotIn(by, after) ?? (before && !mayChangePolicy(by, before) && 'policy_of_another');
    if (refusal) return { refusal, name };
    if (!before || !isAsGiven(before, after)) changes.push({ name, before, after });
  }
  const pruned = prune ? [...others.values()].filter((policy) => mayChangePolicy(by, policy)) : [];
  for (const name of new Set([...remove, ...pruned.map((policy) => policy.name)])) {
    const before = others.get(name);
    if (!before) return { refusal: 'no_such_policy', name };
    if (!mayChangePolicy(by, before)) return { refusal: 'policy_of_another', name };
    changes.push({ name, before, after: null });
  }
  return changes;
}

/** Sets and removes policies in one append, so that no replica ever sees a part of the change. */
export function changePolicies(
  before: PolicySet,
  command: PolicyCommand,
  context: CommandContext,
): PolicyRefusal | { readonly events: PolicyEvent[]; readonly result: PoliciesChanged } {
  const { by, policies, dryRun, ifUnchanged } = command;
  const changes = findChanges(before, command);
  if ('refusal' in changes) return changes;
  const own = before.items.filter((policy) => mayChangePolicy(by, policy));
  // With nothing to change, this may be the repeat of a request whose answer was lost.
  if (changes.length > 0 && ifUnchanged !== undefined && ifUnchanged !== fingerprintOf(own))
    return { refusal: 'policies_changed' };

  const set: Policy[] = [];
  const events = changes.map(({ name, before: old, after }, index): PolicyEvent => {
    const revision = before.revision + index + 1;
    if (!after) {
      const { project, environment } = old!;
      return createEvent(context, 'PolicyRemoved', { name, revision, project, environment });
    }
    const event = createEvent(context, 'PolicySet', { ...after, revision });
    set.push(policyOf(event));
    return event;
  });
  const changed = new Set(changes.map(({ name }) => name));
  const afterwards = [...before.items.filter(({ name }) => !changed.has(name)), ...set];
  const isOverShare =
    !hasNoScope(by) &&
    afterwards.filter((policy) => policy.by === by.name).length > POLICIES_PER_SCOPED_ADMIN;
  if (set.length > 0 && (isOverShare || afterwards.length > MAX_POLICIES))
    return { refusal: 'too_many_policies' };
  if (new TextEncoder().encode(JSON.stringify(events)).length > MAX_CHANGE_BYTES)
    return { refusal: 'change_too_large' };

  const given = new Set(policies.map(({ name }) => name));
  const result = {
    changes,
    unchanged: policies.length - set.length,
    fingerprint: fingerprintOf(dryRun ? own : afterwards.filter((policy) => mayChangePolicy(by, policy))),
    stored: afterwards.filter(({ name }) => given.has(name)),
  };
  return { events: dryRun ? [] : events, result };
}
