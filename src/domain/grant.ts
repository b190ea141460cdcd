import type { EventData, Policy } from '../contract/index.js';
import type { Conditions } from './conditions.js';
import { cancelledBy, type DueEvent, outdatedBy } from './due-event.js';
import type { EnvironmentForRules } from './environment.js';
import { locksOf } from './locks/required.js';
import { findOutdated } from './order.js';
import { type Applicant, approvalNeeds, type EnvironmentLookup } from './policies/applicant.js';
import { missingApprovals } from './policies/approval.js';
import { findDenials } from './policies/denial.js';
import { policiesFor, policyRefs } from './policies/policy-set.js';
import { nextFence } from './recovery.js';

/**
 * The one place where a claim is granted, to a new request or to a waiter whose turn has come. It gives the claim, or
 * the event that ends an applicant which may not have it. A claim with `locks` must go through `locks/claims.ts`.
 */
export function grantFor(
  applicant: Applicant,
  environment: EnvironmentForRules,
  conditions: Conditions,
  environmentOf: EnvironmentLookup,
): DueEvent {
  const outdated = applicant.override === null ? findOutdated(environment.counters, applicant) : undefined;
  if (outdated) return outdatedBy(outdated.deploymentId, applicant);
  const policies = policiesFor(conditions.policies, applicant);
  return (
    cancelIfDenied(applicant, policies, environmentOf, conditions) ?? {
      type: 'DeploymentClaimed',
      data: claimFor(applicant, environment, conditions, policies),
    }
  );
}

/** Checks an accepted request again. The policies, and what they look at, may have changed while it waited. */
export function cancelIfDenied(
  applicant: Applicant,
  policies: readonly Policy[],
  environmentOf: EnvironmentLookup,
  conditions: Conditions,
): DueEvent | undefined {
  if (policies.length === 0 || applicant.override !== null) return undefined;
  const [denial] = findDenials(applicant, policies, environmentOf, conditions);
  if (denial) return cancelledBy(denial, applicant, policyRefs(policies));

  const unmet = approvalNeeds(applicant, policies, environmentOf(applicant.environment)).find(
    (need) => missingApprovals(need, applicant.approval?.approvedBy) > 0,
  );
  if (!unmet) return undefined;
  const detail = 'It needs an approval that it did not need when it joined the queue. Ask again.';
  return cancelledBy({ policy: unmet.policy, rule: 'approvals', detail }, applicant, policyRefs(policies));
}

function claimFor(
  { id, runBy }: Applicant,
  environment: EnvironmentForRules,
  { recovery, erasedFence = 0 }: Conditions,
  policies: readonly Policy[],
): EventData<'DeploymentClaimed'> {
  return {
    deploymentId: id,
    fence: Math.max(nextFence(environment, recovery), erasedFence + 1),
    runBy,
    ...policyTerms(policies),
    locks: locksOf(policies, environment.project),
  };
}

/** What policies attach to a claim. An override does not take a hold away. */
export function policyTerms(
  policies: readonly Policy[],
): Pick<EventData<'DeploymentClaimed'>, 'policies' | 'holdOnAbandon' | 'holdOnFailure'> | undefined {
  if (policies.length === 0) return undefined;
  return {
    policies: policyRefs(policies),
    holdOnAbandon: policies.some(({ holdOnAbandon }) => holdOnAbandon) || undefined,
    holdOnFailure: policies.some(({ holdOnFailure }) => holdOnFailure) || undefined,
  };
}
