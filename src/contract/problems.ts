import { z } from 'zod';
import { Deployment, Outdated, RollbackTarget } from './deployment.js';
import { ERRORS, type ErrorCode } from './errors.js';
import { ActiveFreeze } from './freezes.js';
import { PolicyRule } from './policy-results.js';

/** An RFC 9457 problem. */
export const Problem = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.enum(Object.keys(ERRORS) as ErrorCode[]),
    detail: z.string(),
    nextAction: z.enum([...new Set(Object.values(ERRORS).map((error) => error.nextAction))]),
    requestId: z.string(),
    field: z.string().optional().describe('The field at fault in an `invalid_request`.'),
    deploymentId: z.string().optional(),
    deployment: Deployment.optional().describe(
      'The deployment in the way, or the one addressed, as it is now.',
    ),
    sameVersion: z
      .boolean()
      .optional()
      .describe('Whether the deployment in the way is a deploy or rollback of the requested version.'),
    outdated: Outdated.optional(),
    choices: z
      .array(RollbackTarget)
      .optional()
      .describe('For a rollback with no default target: what it could name.'),
    freeze: ActiveFreeze.optional(),
    lock: z.string().optional().describe('The lock that is busy, if that is why a publish is in progress.'),
    policy: z.string().optional().describe('The policy behind a `policy_denied`.'),
    rule: PolicyRule.optional().describe("That policy's field."),
    retryAfterSeconds: z.int().optional().describe('Also sent as `Retry-After`.'),
  })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof Problem>;
