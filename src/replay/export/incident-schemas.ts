import { z } from 'zod';
import {
  Deployment,
  Environment,
  EVENT_DATA,
  EventType,
  Freeze,
  isEnvironmentEventType,
  LIMITS,
  Kind,
  PriorSuccess,
  Policy,
  PublishBody,
  RollbackTarget,
  TimeInput,
} from '../../contract/index.js';
import { type DeploymentState, type EnvironmentState, FORMAT_VERSION } from '../../domain/index.js';

/* What the lines of an incident file must look like, so that the rules can be run on them. */

export const instant = z.iso.datetime();
const text = z.string().optional();
const leaseSeconds = PublishBody.shape.leaseSeconds.unwrap();
/** A century either way keeps every shifted time a valid date. */
const clockShiftMs = z.number().min(-3.2e12).max(3.2e12).optional();

export const Versioned = z.object({
  v: z.literal(
    [1, FORMAT_VERSION],
    `must be a number up to ${FORMAT_VERSION}; for a later format, upgrade Shiplock`,
  ),
});

const StoredFreeze = Freeze.extend({
  ...EVENT_DATA.FreezeSet.shape,
  allowRollbacks: z.boolean().default(false),
});
const ShownNumber = z.object({ name: z.string().nullable(), highestShown: z.int() });

export const deploymentFields = {
  ...Deployment.shape,
  leaseSeconds,
  startTimeoutSeconds: PublishBody.shape.startTimeoutSeconds.unwrap().nullable(),
  requestedAt: instant,
  notBefore: instant.nullable(),
  claimedAt: instant.nullable(),
  startedAt: instant.nullable(),
  lastHeartbeatAt: instant.nullable(),
  expiresAt: instant.nullable(),
};

const StoredDeployment: z.ZodType<DeploymentState> = z
  .object({
    ...deploymentFields,
    internal: z.object({
      startedBy: text,
      format: Versioned.shape.v.optional(),
      slugGeneration: z.int().optional(),
      hasOwnStartTimeout: z.literal(true).optional(),
      afterRecovery: z.int().optional(),
      waitingSince: instant.optional(),
      priorSuccesses: z.array(PriorSuccess).optional(),
      metadataChecksum: z.int().optional(),
      targetFence: z.int().optional(),
      hasOtherMetadata: z.literal(true).optional(),
      approvalsBefore: z.int().optional(),
      approvalDueAt: z.number().optional(),
      byPolicy: EVENT_DATA.DeploymentClaimed.pick({ holdOnAbandon: true, holdOnFailure: true }).optional(),
      denied: z.array(z.object({ action: z.string(), principal: z.string() })).optional(),
      shifts: z
        .object({
          expiresAt: clockShiftMs,
          startedAt: clockShiftMs,
          waitingSince: clockShiftMs,
          endedAt: clockShiftMs,
        })
        .optional(),
      outdates: z.object({ numbers: z.array(ShownNumber), waiterIds: z.array(z.string()) }).optional(),
    }),
  })
  .refine(
    ({ status, runBy, startTimeoutSeconds }) =>
      startTimeoutSeconds !== null || (status !== 'claimed' && runBy === 'caller'),
    { path: ['startTimeoutSeconds'], error: "is missing from an orchestrator's deployment" },
  );

export const environmentFields = {
  project: z.string(),
  name: z.string(),
  fence: z.int(),
  liveUncertain: z.string().nullable(),
  holds: z.array(z.string()),
  undecided: z.null(),
};

export const StoredEnvironment: z.ZodType<EnvironmentState> = z.object({
  ...environmentFields,
  holder: StoredDeployment.nullable(),
  queue: z.array(StoredDeployment),
  live: StoredDeployment.nullable(),
  liveUncertainBecause: Environment.shape.liveUncertainBecause,
  destroyed: z.boolean(),
  counters: z.array(
    ShownNumber.extend({
      floor: z
        .object({
          sequence: z.int(),
          setBy: z.string(),
          isRollback: z.boolean(),
          overtakenBy: z.string().nullable(),
        })
        .nullable(),
    }),
  ),
  versions: z.object({
    succeeded: z.array(
      RollbackTarget.extend({
        fence: z.int().optional(),
        metadataChecksum: z.int().optional(),
        isLeftBehind: z.literal(true).optional(),
      }),
    ),
    lastSucceededAt: z.number().optional(),
    lastTried: RollbackTarget.nullable(),
    leftBehindUpTo: z.int().optional(),
    destroyedAtFence: z.int().optional(),
  }),
  failureHolds: z.array(z.string()).optional(),
  policyHolds: z.array(z.object({ deploymentId: z.string(), kind: Kind })).optional(),
  approvalRequests: z.int().optional(),
  overtaker: z.object({ id: z.string(), approvalsBefore: z.int() }).optional(),
  isUnknownName: z.literal(true).optional(),
  superseding: z.object({ rollbackId: z.string(), waiterIds: z.array(z.string()) }).nullable(),
  longestLeaseSeconds: z.int().min(0).max(LIMITS.leaseSeconds),
  afterRecovery: z.int().optional(),
});

export const headerFields = {
  project: z.string(),
  erasedFence: z.int().optional(),
  since: TimeInput,
  until: TimeInput,
  freezes: z.array(StoredFreeze),
  policies: z.object({ revision: z.int(), items: z.array(Policy) }).optional(),
  recovery: EVENT_DATA.RecoveryStarted.extend({
    at: instant,
    clockShiftMs,
    pauseEndedFor: z.array(EVENT_DATA.RecoveryPauseEnded.omit({ reason: true })),
    pauseExtendedFor: z.array(EVENT_DATA.RecoveryPauseExtended).optional(),
  })
    .nullable()
    .default(null),
};

const envelope = {
  ...Versioned.shape,
  at: instant,
  clockShiftMs,
  requestId: z.string(),
  principal: z.string(),
};
const inControl = z.object({ ...envelope, environment: z.null() });
const inEnvironment = z.object({
  ...envelope,
  environment: z.string(),
  resumedAt: instant.optional(),
  heartbeatOf: text,
});

/** For each type of event, its line. */
export const EVENT_LINES = Object.fromEntries(
  EventType.options.map((type) => [
    type,
    (isEnvironmentEventType(type) ? inEnvironment : inControl).extend({ data: EVENT_DATA[type] }),
  ]),
) as Record<string, z.ZodType> as Record<EventType, z.ZodType>;
