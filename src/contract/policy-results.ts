import { z } from 'zod';
import { Time } from './fields.js';

/* What policies leave on deployments, events and refusals. The policies themselves are in `policies.ts`. */

export const PolicyRef = z
  .object({ name: z.string(), revision: z.int() })
  .describe('A policy as it was at one time. The `PolicySet` event with this revision has its fields.')
  .meta({ id: 'PolicyRef' });
export type PolicyRef = z.infer<typeof PolicyRef>;

/** The fields of a policy that can refuse. */
export const PolicyRule = z.enum([
  'onlyEnvironments',
  'deployers',
  'workers',
  'requireSequence',
  'after',
  'approvals',
]);
export type PolicyRule = z.infer<typeof PolicyRule>;

export const PolicyDenial = z
  .object({
    policy: z.string(),
    rule: PolicyRule,
    detail: z.string().describe('What is wrong, and what to do next.'),
  })
  .meta({ id: 'PolicyDenial' });
export type PolicyDenial = z.infer<typeof PolicyDenial>;

/** The approvals that one policy asks for. */
export const ApprovalNeed = z
  .object({
    policy: z.string(),
    revision: z.int(),
    count: z.int(),
    from: z.array(z.string()).nullable().describe('Null for any person who may deploy there.'),
  })
  .meta({ id: 'ApprovalNeed' });
export type ApprovalNeed = z.infer<typeof ApprovalNeed>;

/** One person's answer to a request for approval. */
export const Review = z
  .object({
    person: z.string(),
    aliases: z.array(z.string()).optional(),
    teams: z.array(z.string()).optional(),
    reason: z.string().optional(),
    principal: z.string(),
    at: Time,
  })
  .meta({ id: 'Review' });
export type Review = z.infer<typeof Review>;

export const Approval = z
  .object({
    state: z
      .enum(['pending', 'approved', 'declined', 'expired'])
      .describe('It stays `pending` if the deployment ends in another way first.'),
    needs: z.array(ApprovalNeed.extend({ missing: z.int().describe('How many approvals it still lacks.') })),
    approvedBy: z.array(Review),
    declinedBy: Review.nullable(),
    expiresAt: Time.describe('When it is cancelled unless it has been approved.'),
  })
  .meta({ id: 'Approval' });
export type Approval = z.infer<typeof Approval>;

/** A success in another environment of the project. */
export const SourceDeployment = z
  .object({ environment: z.string(), deploymentId: z.string() })
  .meta({ id: 'SourceDeployment' });
export type SourceDeployment = z.infer<typeof SourceDeployment>;

/** The success that an `after` rule judges a request by. */
export const PriorSuccess = SourceDeployment.extend({
  fence: z.int(),
  succeededAt: z.iso.datetime(),
  clockShiftMs: z
    .number()
    .min(-3.2e12)
    .max(3.2e12)
    .optional()
    .describe("The sum of the clock's steps at that time."),
  hasOtherMetadata: z
    .literal(true)
    .optional()
    .describe("Present if the request's metadata differs from its."),
});
export type PriorSuccess = z.infer<typeof PriorSuccess>;
