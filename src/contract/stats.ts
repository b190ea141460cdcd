import { z } from 'zod';
import { Deployment, WaitingFor } from './deployment.js';
import { AuditItem } from './events.js';
import { EnvironmentPattern, Pattern, queryList, queryNumber, Time, TimeInput } from './fields.js';
import { TimeZone } from './freezes.js';
import { LIMITS } from './limits.js';

/* Every figure is computed from samples, each of which is about one deployment or one rejected request. */

export const Measure = z.enum([
  'succeeded',
  'failed',
  'rollback',
  'restore',
  'rejected',
  'queued',
  ...WaitingFor.options,
]);
export type Measure = z.infer<typeof Measure>;

const selection = {
  project: Pattern.optional().describe('A name, or a pattern with `*`.'),
  environment: EnvironmentPattern.optional().describe('A name, or a pattern with `*`.'),
  since: TimeInput.optional().describe('Inclusive. Default, 30 days before `until`.'),
  until: TimeInput.optional().describe('Exclusive. Default, now.'),
};

export const StatsGrouping = z.enum(['week', 'project', 'environment']);
export type StatsGrouping = z.infer<typeof StatsGrouping>;

export const StatsQuery = z
  .strictObject({
    ...selection,
    month: z
      .string()
      .regex(/^(last|2\d{3}-(0[1-9]|1[0-2]))$/, 'must be a month such as 2027-01, or "last"')
      .optional()
      .describe('In place of `since` and `until`: a calendar month such as `2027-01`, or `last`.'),
    by: StatsGrouping.optional().describe('Default `week`.'),
    timeZone: TimeZone.optional().describe('Weeks and months begin at 00:00 in this zone. Default UTC.'),
    limit: queryNumber(1, LIMITS.pageSize)
      .optional()
      .describe('How many of the busiest projects or environments to give. Default 50.'),
  })
  .refine(({ month, since, until }) => !month || !(since ?? until), {
    path: ['month'],
    error: 'cannot be combined with "since" or "until"',
  });
export type StatsQuery = z.infer<typeof StatsQuery>;

const Timing = z
  .object({ count: z.int(), totalMs: z.int(), medianMs: z.int().nullable(), p95Ms: z.int().nullable() })
  .meta({ id: 'Timing' });
export type Timing = z.infer<typeof Timing>;

const Figures = z.object({
  since: Time,
  until: Time,
  succeeded: z.int().describe('Deploys that succeeded. Rollbacks, tasks and destroys are not deploys.'),
  failed: z.int().describe('Deploys that started, and failed or were abandoned.'),
  rollbacks: z.int().describe('Rollbacks that succeeded.'),
  deploysPerDay: z.number().describe('`succeeded` for each day from `since` to `until`.'),
  failureRate: z.number().nullable().describe('`failed` over `succeeded` and `failed`. Null with neither.'),
  rollbackRate: z.number().nullable().describe('`rollbacks` over `succeeded` and `failed`.'),
  duration: Timing.describe('From start to end, of the deploys that succeeded.'),
  timeToRestore: Timing.describe('From a failure, or a version that was rolled back, to the next success.'),
  waiting: z.record(WaitingFor, Timing),
  collisions: z
    .object({ rejected: z.int(), queued: z.int() })
    .describe('Requests that met another deployment, and were refused or made to wait.'),
});
export type Figures = z.infer<typeof Figures>;

const StatsGroup = Figures.extend({
  name: z.string().describe("The project, the environment, or the date of the week's Monday."),
});
export type StatsGroup = z.infer<typeof StatsGroup>;

export const Stats = z.object({
  by: StatsGrouping,
  timeZone: z.string(),
  total: Figures,
  groups: z.array(StatsGroup).describe('Every week in order, or the busiest projects or environments first.'),
  hasMore: z.boolean().describe('Whether `limit` has left groups out. `total` counts them all the same.'),
  quarantined: z.array(z.string()).optional().describe('Projects that are left out until a rebuild.'),
});
export type Stats = z.infer<typeof Stats>;

export const SamplesQuery = z.strictObject({
  ...selection,
  measure: queryList(Measure).optional().describe('Default, all.'),
  limit: queryNumber(1, LIMITS.pageSize).optional().describe('Default 50.'),
  cursor: z
    .string()
    .regex(/^\d{1,15},[a-z]{1,20}$/, 'must be the `next` of an earlier page')
    .optional(),
});
export type SamplesQuery = z.infer<typeof SamplesQuery>;

export const Sample = z.object({
  measure: Measure,
  at: Time.describe('When it was counted, which decides its week.'),
  ms: z.int().nullable().describe('The duration, the wait or the time to restore.'),
  project: z.string(),
  environment: z.string(),
  deployment: Deployment.nullable(),
  rejection: (AuditItem as z.ZodType<AuditItem<'PublishRejected'>>).nullable(),
});
export type Sample = z.infer<typeof Sample>;
