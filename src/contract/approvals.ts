import { z } from 'zod';
import { Deployment } from './deployment.js';
import { Reason } from './fields.js';
import { DeploymentsQuery, Environment, pageOf } from './queries.js';

export const ReviewBody = z.strictObject({ reason: Reason.optional() });
export type ReviewBody = z.infer<typeof ReviewBody>;

/** What an environment that an `after` rule names says of the version. */
const PriorEnvironment = z.object({
  environment: z.string(),
  success: Deployment.nullable().describe('The success that the request was judged by.'),
  isLeftBehind: z.boolean().describe('Whether a rollback there has gone back past the version.'),
  ...Environment.pick({ live: true, liveUncertain: true }).shape,
});

export const PendingApproval = z
  .object({
    deployment: Deployment.describe('Its `approval` says whom it waits for, and who has approved.'),
    mayApprove: z.boolean(),
    mayDecline: z.boolean(),
    whyNot: z.string().nullable().describe('Why the caller may not approve it.'),
    ...Environment.pick({ live: true, liveUncertain: true }).shape,
    after: z
      .array(PriorEnvironment)
      .describe("Those that it must come after or was promoted from, within the caller's scope."),
  })
  .meta({ id: 'PendingApproval' });
export type PendingApproval = z.infer<typeof PendingApproval>;

export const ApprovalsPage = pageOf(PendingApproval);

export const ApprovalsQuery = DeploymentsQuery.pick({
  project: true,
  environment: true,
  order: true,
  limit: true,
  cursor: true,
});
export type ApprovalsQuery = z.infer<typeof ApprovalsQuery>;
