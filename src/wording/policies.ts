import type {
  Approval,
  Deployment,
  LockSet,
  NamedPolicy,
  PolicyDenial,
  Review,
  TrialEffect,
} from '../contract/index.js';
import { count, duration } from './quantities.js';

/** An entry that could be read as two is quoted. */
function listed(entries: readonly string[], separator = ', '): string {
  return entries.map((entry) => (/[\s,"]/.test(entry) ? JSON.stringify(entry) : entry)).join(separator);
}

/** `2 approvals from team:release or ana@example.com` */
export function approvalsFrom(amount: number, from: readonly string[] | null | undefined): string {
  return `${count(amount, 'approval')} from ${from ? listed(from, ' or ') : 'any person who may deploy there'}`;
}

/** `db (shared), cache (exclusive)` */
export function describeLocks(locks: LockSet = {}): string {
  return Object.entries(locks)
    .map(([name, mode]) => `${name} (${mode})`)
    .join(', ');
}

type RuleField = Exclude<keyof NamedPolicy, 'name' | 'description' | 'project' | 'environment' | 'kinds'>;

/** What each rule of a policy asks for, by the name of its field. */
export function describeRules(policy: NamedPolicy): [field: RuleField, text: string][] {
  const { deployers, workers, approvals, after, onlyEnvironments, locks } = policy;
  const soak = after?.soakSeconds ? `, at least ${duration(1000 * after.soakSeconds)} earlier` : '';
  const texts: Record<RuleField, string | false | undefined> = {
    onlyEnvironments: onlyEnvironments && `the environment must be ${listed(onlyEnvironments, ' or ')}`,
    deployers: deployers && `only ${listed(deployers, ' or ')} may ask`,
    workers: workers && `only ${listed(workers, ' or ')} may hold the claim`,
    requireSequence: policy.requireSequence && 'a deploy must carry a sequence',
    after: after && `the version must have succeeded in ${after.environment}${soak}`,
    approvals: approvals && `needs ${approvalsFrom(approvals.count, approvals.from)}`,
    locks: describeLocks(locks),
    holdOnAbandon: policy.holdOnAbandon && 'if the holder goes silent, the environment stays on hold',
    holdOnFailure: policy.holdOnFailure && 'after a failure, the environment stays on hold',
  };
  return Object.entries(texts).filter((entry): entry is [RuleField, string] => Boolean(entry[1]));
}

/** The approvals that are still missing. One person's approval can count for several policies. */
export function missingApprovals({ needs }: Pick<Approval, 'needs'>): string {
  return needs
    .filter(({ missing }) => missing > 0)
    .map(({ missing, from, policy }) => `${approvalsFrom(missing, from)} (policy ${policy})`)
    .join(' and ');
}

/** `ana@example.com (checked the diff)` */
export function reviewer({ person, reason }: Pick<Review, 'person' | 'reason'>): string {
  return reason ? `${person} (${reason})` : person;
}

export function whyDenied({ policy, rule, detail }: PolicyDenial): string {
  return `policy ${policy}, rule ${rule}: ${detail}`;
}

/** Why a deployment was cancelled, if that was for want of approval. */
export function whyUnapproved({ approval }: Pick<Deployment, 'approval'>): string | undefined {
  if (approval?.declinedBy) return `declined by ${reviewer(approval.declinedBy)}`;
  return approval?.state === 'expired' ? `it did not get ${missingApprovals(approval)} in time` : undefined;
}

/** What follows "3 requests". */
export const TRIAL_EFFECTS: Record<TrialEffect, string> = {
  refused: 'would have been refused',
  approval: 'would have waited for approval',
  delayed: 'would have been delayed by a lock',
  hold: 'would have left the environment on hold',
  overridden: 'would have passed only by an override',
};
