import { z } from 'zod';
import { PublishBody, RollbackBody } from './commands.js';
import { Deployment, DeploymentStatus, Kind, OnConflict, Outcome, Outdated, RunBy } from './deployment.js';
import { ProjectErased } from './erasure.js';
import { Time } from './fields.js';
import { ActiveFreeze, Freeze, WeeklyWindow } from './freezes.js';
import { LOCK_EVENTS, LockSet, LockTicketRetired } from './locks.js';
import { requesterFields } from './identity.js';
import { Policy } from './policies.js';
import {
  ApprovalNeed,
  PolicyDenial,
  PolicyRef,
  PriorSuccess,
  Review,
  SourceDeployment,
} from './policy-results.js';
import { RecoveryCause } from './recovery.js';
import { StoredToken } from './tokens.js';

/* The one definition of each event's data. The domain's types, the API's and the reader of exports all come from it. */

const instant = z.iso.datetime();
const text = z.string().optional();
const leaseSeconds = PublishBody.shape.leaseSeconds.unwrap();
const policies = z.array(PolicyRef).optional().describe('Those that the decision applied, if any.');

/** A publish or a rollback, with its defaults filled in. */
export const PublishRequest = z.object({
  ...PublishBody.shape,
  ...requesterFields,
  arrivedAt: instant,
  runBy: RunBy,
  kind: Kind,
  onConflict: OnConflict,
  leaseSeconds,
  slugGeneration: z
    .int()
    .optional()
    .describe('The reservation of `slug`. Absent when another project owns it.'),
  rollback: z
    .enum(['default', 'named'])
    .optional()
    .describe('For a rollback: whether it named its target. Format 1 has only `rollbackTo`.'),
  rollbackTo: text.describe('Absent from a rollback that was rejected before it had a target.'),
  reason: RollbackBody.shape.reason,
  targetFence: z.int().optional().describe("For a rollback: its target's fence."),
  hasOtherMetadata: z.literal(true).optional().describe("For a rollback whose metadata is not its target's."),
  promotedFrom: SourceDeployment.optional(),
  priorSuccesses: z.array(PriorSuccess).optional(),
  policies,
  afterRecovery: z
    .int()
    .optional()
    .describe('The `fenceFloor` of the latest recovery before it, if there was one.'),
});
export type PublishRequest = z.infer<typeof PublishRequest>;

export const RejectionCode = z.enum([
  'publish_in_progress',
  'slug_taken',
  'outdated',
  'environment_frozen',
  'queue_full',
  'policy_denied',
]);
export type RejectionCode = z.infer<typeof RejectionCode>;

export const AbandonReason = z.enum(['silent', 'never_started', 'forced']);
export type AbandonReason = z.infer<typeof AbandonReason>;

const about = z.object({ deploymentId: z.string() });
const result = about.extend({ error: text, url: text });
const reservation = z.object({ slug: z.string(), generation: z.int() });
const review = about.extend(Review.omit({ principal: true, at: true }).shape);
const named = z.object({ name: z.string() });

/** What policies attach to a claim. */
const policyTerms = {
  policies,
  holdOnAbandon: z.literal(true).optional().describe('Present if one of the policies asks for it.'),
  holdOnFailure: z.literal(true).optional().describe('Present if one of the policies asks for it.'),
};

/** The deployment in a rejected request's way, as it was at that moment. */
const Blocker = about.extend({
  status: DeploymentStatus,
  ...Deployment.pick({ version: true, actor: true, lastHeartbeatAt: true, expiresAt: true }).shape,
});
export type Blocker = z.infer<typeof Blocker>;

/** Events about one environment, in its project's stream. */
const ENVIRONMENT_EVENTS = {
  PublishRequested: PublishRequest.extend({
    deploymentId: z
      .string()
      .nullable()
      .describe('Null when it is rejected. Its outcome is always the next event.'),
  }),
  PublishRejected: z.object({
    code: RejectionCode,
    blockedBy: Blocker.optional(),
    freeze: ActiveFreeze.optional(),
    outdated: Outdated.optional(),
    denial: PolicyDenial.optional(),
    lock: text.describe('The lock that was busy. Who had it is in the stream of locks.'),
  }),
  DeploymentQueued: about.extend({
    waitingSince: instant.describe(
      'When the first of the waiters that it replaces came, which starts its debounce.',
    ),
  }),
  ApprovalRequested: about
    .extend({ needs: z.array(ApprovalNeed) })
    .describe('It follows `DeploymentQueued`, and comes again if a policy changes what is needed.'),
  ApprovalGiven: review,
  ApprovalDeclined: review.describe('`DeploymentCancelled` follows it.'),
  DeploymentApproved: about
    .extend({ needs: z.array(ApprovalNeed) })
    .describe('It needs no more approvals, and joins the queue.'),
  PolicyOverridden: about.extend({
    reason: z.string(),
    passed: z.array(PolicyDenial.omit({ detail: true })).describe('The rules that it did not meet.'),
  }),
  ActionDenied: about
    .extend({
      action: z.enum(['start', 'approve', 'decline']),
      denial: PolicyDenial,
      ...Review.pick({ person: true, aliases: true, teams: true }).partial().shape,
      verified: requesterFields.verified,
    })
    .describe(
      'A policy kept the principal from this. The deployment is as it was. Repeats are not recorded.',
    ),
  DeploymentClaimed: about.extend({
    fence: z.int(),
    runBy: RunBy,
    ...policyTerms,
    locks: LockSet.optional(),
    lockTicket: z.int().optional().describe('The ticket with which `locks` were granted.'),
    locksRequestedAt: instant.optional(),
  }),
  StartPostponed: about.describe(
    'A worker that covers it is alive and only busy, so its start timeout begins again.',
  ),
  DeploymentStarted: about.extend({ holder: z.string(), teams: requesterFields.teams, ...policyTerms }),
  DeploymentHeartbeat: about.extend({ progress: text }),
  DeploymentSucceeded: result,
  DeploymentFailed: result,
  DeploymentAbandoned: about.extend({ reason: AbandonReason, note: text }),
  CancellationRequested: about.extend({ reason: z.string() }),
  DeploymentCancelled: result.extend({
    reason: text.describe(
      'Present if it was cancelled before anyone ran it, and absent if its holder reported this.',
    ),
    denial: PolicyDenial.optional(),
    policies,
  }),
  DeploymentSuperseded: about.extend({ reason: z.enum(['replaced', 'outdated']), supersededBy: z.string() }),
  LateResultReported: result.extend({ outcome: Outcome, kind: Kind }),
  HoldReleased: about.extend({ note: z.string() }),
};

/** Events about slugs. The first is in the project's stream, and the others are in the slug's. */
const SLUG_EVENTS = {
  SlugRetired: reservation.describe('The project promises not to use the reservation again.'),
  SlugReserved: reservation,
  SlugReleased: reservation,
};

/** Events about no one project, in the control stream. */
const CONTROL_EVENTS = {
  FreezeSet: Freeze.omit({ by: true, setAt: true }).extend({
    from: instant.nullable(),
    until: instant.nullable(),
    // Format 1 took time zones, such as BST, that a new freeze may not have.
    weekly: z.object({ ...WeeklyWindow.shape, timeZone: z.string() }).nullable(),
    allowRollbacks: z.boolean().optional(),
  }),
  FreezeLifted: named,
  PolicySet: Policy.omit({ by: true, setAt: true }),
  PolicyRemoved: named.extend({ revision: z.int(), project: z.string(), environment: z.string() }),
  TokenCreated: StoredToken,
  TokenRotated: StoredToken.pick({ name: true, expiresAt: true, person: true, onBehalfOf: true }).extend({
    previousExpiresAt: instant.describe('When its earlier secrets expire, at the latest.'),
  }),
  TokenRevoked: named.extend({
    onlyFor: text.describe('Present if it lost only this project, which was erased, and keeps its others.'),
  }),
  RecoveryStarted: z.object({
    cause: RecoveryCause,
    detail: z.string().describe("What was noticed, or the operator's reason."),
    fenceFloor: z.int().describe('The lowest fence from now on.'),
    pauseSeconds: leaseSeconds.describe('The shortest pause, which is the default lease.'),
  }),
  RecoveryPauseExtended: z
    .object({ project: z.string(), environment: z.string(), pauseSeconds: leaseSeconds })
    .describe(
      'A replica knew of a longer lease that the log has lost. It counts from the start of the recovery.',
    ),
  RecoveryPauseEnded: z
    .object({ project: z.string(), environment: z.string(), reason: z.string() })
    .describe('The project and the environment are patterns.'),
};

export const EVENT_DATA = {
  ...ENVIRONMENT_EVENTS,
  ...SLUG_EVENTS,
  ProjectErased,
  LockTicketRetired,
  ...LOCK_EVENTS,
  ...CONTROL_EVENTS,
};

export type EventType = keyof typeof EVENT_DATA;
export const EventType = z.enum(Object.keys(EVENT_DATA) as EventType[]);
export type EnvironmentEventType = keyof typeof ENVIRONMENT_EVENTS;
export type ControlEventType = keyof typeof CONTROL_EVENTS;
type DataByEventType = { [Type in EventType]: z.infer<(typeof EVENT_DATA)[Type]> };
export type EventData<Type extends EventType> = Readonly<DataByEventType[Type]>;

export function isEnvironmentEventType(type: EventType): type is EnvironmentEventType {
  return type in ENVIRONMENT_EVENTS;
}

const AuditFields = z.object({
  id: z.int().describe('Its number in the log of all events, from 1. The live feed uses it as the event id.'),
  at: Time,
  project: z.string().nullable(),
  environment: z.string().nullable(),
  revision: z.int(),
  principal: z.string(),
  actor: z
    .string()
    .nullable()
    .describe(
      'The actor of the request or deployment that the event is about. If a caller stopped or replaced it, that caller’s.',
    ),
  actorPrincipal: text.describe('The principal that named the actor, if that is not `principal`.'),
  actorVerifiedBy: text.describe(
    'The provider that vouched for the actor. Without it, the name is unverified.',
  ),
  requestId: z.string(),
  deploymentId: z.string().nullable(),
});

/** An event as readers see it. Checking its `type` narrows its `data`. */
export type AuditItem<Types extends EventType = EventType> = {
  [Type in Types]: z.infer<typeof AuditFields> & { type: Type; data: EventData<Type> };
}[Types];
export const AuditItem = z
  .union(
    EventType.options.map((type) => AuditFields.extend({ type: z.literal(type), data: EVENT_DATA[type] })),
  )
  .meta({ id: 'AuditItem' }) as z.ZodType as z.ZodType<AuditItem>;

/** The body of a webhook. */
export type WebhookMessage<Types extends EventType = EventType> = {
  [Type in Types]: {
    readonly type: Type;
    readonly timestamp: string;
    /** One line for a chat channel. */
    readonly text: string;
    /** The deployment in the dashboard, if the server knows its `publicUrl`. */
    readonly link: string | null;
    readonly data: AuditItem<Type>;
    readonly deployment: Deployment | null;
  };
}[Types];

/** The body of a dispatch to an HTTP orchestrator. */
export interface DispatchMessage {
  readonly type: 'DeploymentDispatched';
  readonly timestamp: string;
  readonly deployment: Deployment;
}
