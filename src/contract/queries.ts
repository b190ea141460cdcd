import { z } from 'zod';
import {
  Deployment,
  DeploymentStatus,
  Kind,
  RollbackTarget,
  RunBy,
  WorkerAvailability,
} from './deployment.js';
import { EventType } from './events.js';
import { EnvironmentPattern, Id, Label, Pattern, queryList, queryNumber, TimeInput } from './fields.js';
import { ActiveFreeze } from './freezes.js';
import { LIMITS } from './limits.js';

export const UncertaintyCause = z.enum(['failed', 'cancelled', 'abandoned', 'late_result', 'recovery']);
export type UncertaintyCause = z.infer<typeof UncertaintyCause>;

export const Environment = z
  .object({
    project: z.string(),
    environment: z.string(),
    current: Deployment.nullable().describe('The deployment that holds the claim.'),
    live: Deployment.nullable(),
    liveUncertain: z
      .string()
      .nullable()
      .describe(
        'A deployment that may have changed what is live. After a recovery, the live one itself, or `unknown` if there is none.',
      ),
    liveUncertainBecause: UncertaintyCause.nullable(),
    destroyed: z.boolean().describe('Whether the last deploy or destroy that succeeded was a destroy.'),
    rollbackTarget: RollbackTarget.nullable().describe('Where a rollback that names no target would go now.'),
    rollbackChoices: z
      .array(RollbackTarget)
      .describe('With no default target because it is unclear which version is the bad one: the candidates.'),
    workers: WorkerAvailability.nullable().describe('Null for a past time.'),
    queue: z.array(Deployment),
    freezes: z.array(ActiveFreeze),
  })
  .meta({ id: 'Environment' });
export type Environment = z.infer<typeof Environment>;

/** Names one environment. */
export type EnvironmentRef = Readonly<Pick<Environment, 'project' | 'environment'>>;

export interface Page<Item> {
  items: Item[];
  /** The `cursor` of the next page, or null on the last. */
  next: string | null;
  /** The projects that are left out because their views are damaged. Absent when there are none. */
  quarantined?: string[];
}

export function pageOf<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({
    items: z.array(item),
    next: z.string().nullable(),
    quarantined: z
      .array(z.string())
      .optional()
      .describe('Projects that are left out until the views are rebuilt.'),
  });
}

const place = {
  project: Pattern.optional().describe('A name, or a pattern with `*`.'),
  environment: EnvironmentPattern.optional().describe('A name, or a pattern with `*`.'),
};
const limit = queryNumber(1, LIMITS.pageSize)
  .optional()
  .describe(`Default 50, and at most ${LIMITS.pageSize}.`);
const history = {
  actor: Label.optional(),
  since: TimeInput.optional().describe('Inclusive.'),
  until: TimeInput.optional().describe('Exclusive.'),
  order: z.enum(['desc', 'asc']).optional().describe('Default `desc`: newest first.'),
  limit,
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, 'must be the `next` of an earlier page')
    .optional(),
};

export const DeploymentsQuery = z.strictObject({
  ...place,
  status: queryList(DeploymentStatus).optional(),
  runBy: RunBy.optional(),
  kind: Kind.optional(),
  version: Label.optional(),
  ...history,
});
export type DeploymentsQuery = z.infer<typeof DeploymentsQuery>;

export const AuditQuery = z.strictObject({
  ...place,
  type: queryList(EventType).optional().describe('Default, all but `DeploymentHeartbeat`.'),
  requestId: Id.optional(),
  principal: Label.trim().toLowerCase().optional().describe('The name of the API token.'),
  by: Label.optional().describe('An actor or a principal.'),
  ...history,
});
export type AuditQuery = z.infer<typeof AuditQuery>;

export const EnvironmentsQuery = z.strictObject({
  ...place,
  search: Label.optional().describe(
    'Words that must each occur in the project, the environment, a version, who deployed it, or a status.',
  ),
  destroyed: z.stringbool().optional().describe('Only those that are, or are not, destroyed and idle.'),
  busy: z.stringbool().optional().describe('Only those with, or without, a holder, a waiter or a hold.'),
  limit,
  cursor: z
    .string()
    .regex(/^[!-+\--~]{1,128},[^\p{Cs}\0]{1,255}$/u, 'must be the `next` of an earlier page')
    .optional(),
});
export type EnvironmentsQuery = z.infer<typeof EnvironmentsQuery>;

export const EnvironmentQuery = z.strictObject({ at: TimeInput.optional().describe('A past time.') });

export const DeploymentQuery = z.strictObject({
  wait: queryNumber(0, LIMITS.waitSeconds)
    .optional()
    .describe(`Seconds to wait for a change or the end, at most ${LIMITS.waitSeconds}.`),
  after: queryNumber(0, Number.MAX_SAFE_INTEGER)
    .optional()
    .describe('The last `revision` seen. Default, the present one.'),
});
export type DeploymentQuery = z.infer<typeof DeploymentQuery>;

export const EventsQuery = z.strictObject({
  ...place,
  type: queryList(EventType).optional(),
  deploymentId: Id.optional(),
  after: queryNumber(0, Number.MAX_SAFE_INTEGER)
    .optional()
    .describe('As `Last-Event-ID`. Default, from now.'),
});
export type EventsQuery = z.infer<typeof EventsQuery>;
