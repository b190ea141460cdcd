import { z } from 'zod';
import { Deployment } from './deployment.js';
import { Pattern, Time, TimeInput } from './fields.js';
import { ApplyPoliciesBody } from './policies.js';

export const TRIAL_LIMITS = {
  defaultDays: 30,
  /** The newest of the period. */
  requests: 20_000,
  casesPerEffect: 100,
} as const;

export const PolicyTrialBody = ApplyPoliciesBody.pick({ policies: true })
  .extend({
    prune: z
      .boolean()
      .optional()
      .describe('As for applying: the policies that it would remove take no locks.'),
    since: TimeInput.optional().describe(
      `Inclusive. Default, ${TRIAL_LIMITS.defaultDays} days before \`until\`.`,
    ),
    until: TimeInput.optional().describe('Exclusive. Default, now.'),
    project: Pattern.optional().describe('Only the requests of these projects.'),
  })
  .refine(({ since, until }) => !since || !until || since < until, {
    path: ['until'],
    error: 'must be after "since"',
  });
export type PolicyTrialBody = z.infer<typeof PolicyTrialBody>;
export type PolicyTrialInput = z.input<typeof PolicyTrialBody>;

export const TrialEffect = z
  .enum(['refused', 'approval', 'delayed', 'hold', 'overridden'])
  .describe(
    'The request would have been refused, waited for approval, waited for a lock, left its environment on hold, ' +
      "or passed only by an admin's override.",
  );
export type TrialEffect = z.infer<typeof TrialEffect>;

const cause = { effect: TrialEffect, policy: z.string(), rule: z.string().describe("The policy's field.") };

export const TrialCase = z.object({
  ...cause,
  detail: z.string(),
  delayMs: z
    .int()
    .optional()
    .describe('For `delayed`. No one can know how long an approval or a hold would take.'),
  deployment: Deployment.pick({
    id: true,
    project: true,
    environment: true,
    kind: true,
    version: true,
    rollbackTo: true,
    actor: true,
    principal: true,
    verified: true,
    requestedAt: true,
    status: true,
  }).describe('As it really went.'),
});
export type TrialCase = z.infer<typeof TrialCase>;

export const PolicyTrial = z
  .object({
    since: Time.describe('The start of the period that was tried.'),
    until: Time,
    isPartial: z
      .boolean()
      .describe('Whether that is only a part of the period, which had too much for one trial.'),
    requests: z
      .int()
      .describe('How many were tried: those that were accepted, in the projects that the policies name.'),
    covered: z.int().describe('How many of them one of the policies applies to.'),
    affected: z.int().describe('How many of them have at least one effect.'),
    totals: z.record(TrialEffect, z.int()).describe('How many requests have each effect.'),
    totalDelayMs: z.int(),
    longestDelayMs: z.int(),
    causes: z.array(z.object({ ...cause, requests: z.int() })).describe('The commonest first.'),
    unmatched: z.array(z.string()).describe('The policies that apply to none of the requests.'),
    cases: z
      .array(TrialCase)
      .describe(
        `Up to ${TRIAL_LIMITS.casesPerEffect} of each effect: the longest delays, and otherwise the newest.`,
      ),
    assumptions: z.array(z.string()).describe('What had to be assumed, and what cannot be known.'),
  })
  .meta({ id: 'PolicyTrial' });
export type PolicyTrial = z.infer<typeof PolicyTrial>;
