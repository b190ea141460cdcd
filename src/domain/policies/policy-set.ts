import type { EnvironmentRef, Kind, NamedPolicy, Policy, PolicyRef } from '../../contract/index.js';
import type { EventOf } from '../events.js';
import { matchesPattern } from '../patterns.js';

/** The policies at one time, sorted by name. It is plain JSON. Reuse the object, since its index is kept with it. */
export interface PolicySet {
  /** That of the latest change. */
  readonly revision: number;
  readonly items: readonly Policy[];
}

export const NO_POLICIES: PolicySet = { revision: 0, items: [] };

export type PolicyEvent = EventOf<'PolicySet' | 'PolicyRemoved'>;

const byName = (left: Policy, right: Policy): number => (left.name < right.name ? -1 : 1);

export function evolvePolicies({ items }: PolicySet, event: PolicyEvent): PolicySet {
  const { name, revision } = event.data;
  const others = items.filter((policy) => policy.name !== name);
  if (event.type === 'PolicyRemoved') return { revision, items: others };
  const place = others.findLastIndex((policy) => policy.name < name) + 1;
  return { revision, items: others.toSpliced(place, 0, policyOf(event)) };
}

export function policyOf({ data, principal, at }: EventOf<'PolicySet'>): Policy {
  return { ...data, by: principal, setAt: at };
}

/** Policies that are not stored, for a replay. They count as newer than any that are. */
export function proposedPolicies(policies: readonly NamedPolicy[]): PolicySet {
  const stamp = { revision: 0, by: 'replay', setAt: new Date(0).toISOString() };
  const items = policies.map((policy) => ({ ...stamp, ...policy })).sort(byName);
  return { revision: Number.MAX_SAFE_INTEGER, items };
}

/** The policies that are filed under the first or last `length` characters of one of their patterns. */
interface Bucket {
  readonly field: 'project' | 'environment';
  readonly atEnd: boolean;
  readonly length: number;
  readonly byText: Map<string, Policy[]>;
}

const indexes = new WeakMap<PolicySet, readonly Bucket[]>();

/** Files each policy under the longest fixed start or end of its patterns, so that a request tests only a few. */
function buildIndex({ items }: PolicySet): Bucket[] {
  const buckets = new Map<string, Bucket>();
  for (const policy of items) {
    const { field, atEnd, text } = (['project', 'environment'] as const)
      .flatMap((field) => {
        const parts = policy[field].split('*');
        return [false, true].map((atEnd) => ({ field, atEnd, text: parts.at(atEnd ? -1 : 0) ?? '' }));
      })
      .reduce((best, next) => (weightOf(next) > weightOf(best) ? next : best));
    const key = `${field} ${atEnd} ${text.length}`;
    const bucket = buckets.get(key) ?? {
      field,
      atEnd,
      length: text.length,
      byText: new Map<string, Policy[]>(),
    };
    buckets.set(key, bucket);
    if (!bucket.byText.get(text)?.push(policy)) bucket.byText.set(text, [policy]);
  }
  return [...buckets.values()];
}

/** Most policies share a few environments, such as `production`, so any text of the project tells more. */
function weightOf({ field, text }: { readonly field: Bucket['field']; readonly text: string }): number {
  return field === 'project' ? 1000 * text.length : text.length;
}

const NONE: readonly Policy[] = [];

/** What applies to a request, sorted by name. Without a `kind`, what applies to any kind. */
export function policiesFor(
  policies: PolicySet | undefined,
  place: EnvironmentRef & { readonly kind?: Kind },
): readonly Policy[] {
  if (!policies?.items.length) return NONE;
  let buckets = indexes.get(policies);
  if (!buckets) indexes.set(policies, (buckets = buildIndex(policies)));
  const { project, environment, kind } = place;
  const found: Policy[] = [];
  for (const { field, atEnd, length, byText } of buckets) {
    const name = place[field];
    if (name.length < length) continue;
    for (const policy of byText.get(atEnd ? name.slice(-length) : name.slice(0, length)) ?? NONE) {
      const coversKind = !kind || !policy.kinds || policy.kinds.includes(kind);
      if (
        coversKind &&
        matchesPattern(policy.project, project) &&
        matchesPattern(policy.environment, environment)
      )
        found.push(policy);
    }
  }
  return found.sort(byName);
}

/** How a decision records the policies that it applied: not at all, if there were none. */
export function policyRefs(policies: readonly Policy[]): PolicyRef[] | undefined {
  return policies.length > 0 ? policies.map(({ name, revision }) => ({ name, revision })) : undefined;
}
