import type { ApprovalNeed, EventData, PolicyDenial, PublishRequest } from '../../contract/index.js';
import type { Answer } from '../commands.js';
import type { DecisionBuilder } from '../decision-builder.js';
import { type Applicant, applicantOf, approvalNeeds, isPlainRollback } from './applicant.js';
import { findDenials } from './denial.js';
import { policiesFor, policyRefs } from './policy-set.js';
import { withPriorSuccesses } from './promotion.js';

/** What the policies make of a new request. */
export interface Arrival {
  /** As it is to be recorded. */
  readonly request: PublishRequest;
  readonly applicant: Applicant;
  readonly denial?: PolicyDenial;
  /** Present if it must wait for approval. */
  readonly needs?: ApprovalNeed[];
  /** Present if it gets by only with its override. */
  readonly passed?: EventData<'PolicyOverridden'>['passed'];
}

export function checkArrival(decision: DecisionBuilder, asked: PublishRequest, id: string): Arrival | Answer {
  const { environment, context } = decision;
  const first = applicantOf(asked, id, environment, context.principal);
  const policies = policiesFor(context.policies, first);
  // A replayed request names the policies of its time.
  if (policies.length === 0)
    return { request: asked.policies ? { ...asked, policies: undefined } : asked, applicant: first };

  const isDeploy = asked.kind === 'deploy' && !isPlainRollback(first, environment);
  const found = isDeploy ? withPriorSuccesses(decision, asked, policies) : { request: asked };
  if (!('request' in found)) return found;

  const request = { ...found.request, policies: policyRefs(policies) };
  const applicant = { ...first, internal: request };
  const denials = findDenials(applicant, policies, decision.environmentOf, context);
  const needs = approvalNeeds(applicant, policies, environment);
  if (request.override === undefined)
    return { request, applicant, denial: denials[0], needs: needs.length > 0 ? needs : undefined };

  const passed = [
    ...denials.map(({ policy, rule }) => ({ policy, rule })),
    ...needs.map(({ policy }) => ({ policy, rule: 'approvals' as const })),
  ];
  return { request, applicant, passed: passed.length > 0 ? passed : undefined };
}
