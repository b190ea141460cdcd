import type {
  Approval,
  Deployment,
  NamedPolicy,
  Policy,
  PolicyDenial,
  PolicyTrial,
  Review,
  TrialEffect,
} from '../contract/index.js';
import { listLocks } from './locks.js';
import { count, duration } from './quantities.js';

/** An entry that could be read as two is quoted. */
function listed(entries: readonly string[], separator = ', '): string {
  return entries.map((entry) => (/[\s,"]/.test(entry) ? JSON.stringify(entry) : entry)).join(separator);
}

/** `2 approvals from team:release or ana@example.com` */
export function approvalsFrom(amount: number, from: readonly string[] | null | undefined): string {
  return `${count(amount, 'approval')} from ${from ? listed(from, ' or ') : 'any person who may deploy there'}`;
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
    locks: locks && listLocks(locks),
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

const EFFECTS: Record<TrialEffect, string> = {
  refused: 'would have been refused',
  approval: 'would have waited for approval',
  delayed: 'would have been delayed by a lock',
  hold: 'would have left the environment on hold',
  overridden: 'would have passed only by an override',
};

/** Each effect that a trial has found, with the words that follow "3 requests". */
export function describeEffects(trial: PolicyTrial): [effect: TrialEffect, text: string][] {
  const delays = `, for ${duration(trial.totalDelayMs)} in all and ${duration(trial.longestDelayMs)} at most`;
  return (Object.keys(EFFECTS) as TrialEffect[])
    .filter((effect) => trial.totals[effect] > 0)
    .map((effect) => [effect, EFFECTS[effect] + (effect === 'delayed' ? delays : '')]);
}

/** The fields that a policy's author chose, for showing a difference. */
export function policySettings(policy: (NamedPolicy & Partial<Policy>) | null): Record<string, unknown> {
  if (!policy) return {};
  const { name, revision, by, setAt, ...settings } = policy;
  return settings;
}
