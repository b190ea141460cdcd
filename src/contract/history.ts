import { z } from 'zod';
import { DeploymentStatus, Outdated } from './deployment.js';
import { EnvironmentName, Id, Name, queryNumber, Time, TimeInput } from './fields.js';
import { ActiveFreeze } from './freezes.js';
import { VerifiedIdentity } from './identity.js';
import { LockSet } from './locks.js';
import { Approval, PolicyDenial, PolicyRef, SourceDeployment } from './policy-results.js';

export const ExportQuery = z
  .strictObject({
    since: TimeInput.optional().describe('Inclusive. Default, the beginning.'),
    until: TimeInput.optional().describe('Exclusive. Default, now.'),
    environment: EnvironmentName.optional(),
  })
  .refine(({ since, until }) => !since || !until || since < until, {
    path: ['until'],
    error: 'must be after "since"',
  });
export type ExportQuery = z.infer<typeof ExportQuery>;

export const IncidentLine = z
  .record(z.string(), z.unknown())
  .describe('First a header with the state at `since`, then an event a line, then a line that counts them.');

export const ExplainQuery = z
  .strictObject({
    requestId: Id.optional(),
    deploymentId: Id.optional().describe('In place of `requestId`: the request that made this deployment.'),
    project: Name.optional(),
    environment: EnvironmentName.optional(),
    at: TimeInput.optional().describe('Roughly when the request was made. Default, now.'),
    withinSeconds: queryNumber(1, 7 * 24 * 3600)
      .optional()
      .describe('How far from `at` to look. Default 900.'),
    limit: queryNumber(1, 100).optional().describe('How many of the nearest requests to explain. Default 5.'),
  })
  .refine(({ requestId, deploymentId, project }) => (requestId ?? deploymentId ?? project) !== undefined, {
    path: ['requestId'],
    error: 'or "deploymentId" or "project" is needed',
  })
  .refine(({ requestId, deploymentId }) => requestId === undefined || deploymentId === undefined, {
    path: ['deploymentId'],
    error: 'cannot be combined with "requestId"',
  });
export type ExplainQuery = z.infer<typeof ExplainQuery>;

const text = z.string().nullable();

const DeploymentOutcome = z.object({
  deploymentId: z.string(),
  version: text,
  actor: text,
  principal: text,
  verified: VerifiedIdentity.optional(),
  status: DeploymentStatus.describe('As it is now.'),
  reason: text,
  error: text,
  startedAt: Time.nullable(),
  endedAt: Time.nullable(),
  hold: z
    .object({ releasedAt: Time.nullable(), releasedBy: text })
    .optional()
    .describe('Present if it left its environment on hold.'),
});
export type DeploymentOutcome = z.infer<typeof DeploymentOutcome>;

const elsewhere = z.string().describe('Present if it was in the way through a lock.');
const otherPlace = z.object({ project: elsewhere, environment: elsewhere });

/** What a publish or rollback request was told, and why. */
export const Explanation = z
  .object({
    requestId: z.string(),
    at: Time.describe('When it arrived.'),
    project: z.string(),
    environment: z.string(),
    version: text,
    actor: text,
    principal: text,
    verified: VerifiedIdentity.optional(),
    status: z.int().describe('The HTTP status of the answer.'),
    code: z.string().describe('The error code, or `granted` or `queued`.'),
    deployment: DeploymentOutcome.extend({
      progress: text.optional().describe('Its last progress, if it failed or was abandoned while it ran.'),
      hasLog: z.boolean().optional().describe('In the same case, whether its output is stored.'),
    })
      .nullable()
      .describe('The deployment that it made, if it was accepted.'),
    blockedBy: DeploymentOutcome.extend({
      ...otherPlace.partial().shape,
      statusThen: DeploymentStatus,
      lastHeartbeatAt: Time.nullable().describe('Its last sign of life before the request.'),
      heartbeating: z.boolean().nullable().describe('Null if no heartbeats were due from it.'),
    }).nullable(),
    outdated: Outdated.nullable().describe('Null too for a refusal that release 0.1 recorded.'),
    freeze: ActiveFreeze.extend({
      endedAt: Time.nullable(),
      liftedBy: text.describe('Null if it ran out, or still holds.'),
    }).nullable(),
    policies: z.array(PolicyRef).optional().describe('Those that applied when it arrived, if any.'),
    promotedFrom: SourceDeployment.optional(),
    denial: PolicyDenial.optional().describe('Why a policy refused it, or cancelled its deployment.'),
    overridden: z
      .array(PolicyDenial.omit({ detail: true }))
      .optional()
      .describe('The rules that only its override let it pass.'),
    deniedAction: z
      .object({ requestId: z.string(), principal: z.string(), action: z.string(), denial: PolicyDenial })
      .optional()
      .describe(
        'Present if the id that was asked about is that of a start, approval or decline that a policy refused.',
      ),
    approval: Approval.optional().describe('As it is now.'),
    busyLock: z.string().optional().describe('The lock that it was refused for, or had to wait for.'),
    locks: LockSet.optional().describe('Those that it got with its claim.'),
  })
  .meta({ id: 'Explanation' });
export type Explanation = z.infer<typeof Explanation>;

export const ExplanationList = z.object({
  items: z.array(Explanation),
  more: z.boolean().describe('Whether other requests match too.'),
});
export type ExplanationList = z.infer<typeof ExplanationList>;

export const VerificationProgress = z.object({
  step: z.enum(['log', 'views']),
  done: z.int(),
  total: z.int(),
});
export type VerificationProgress = z.infer<typeof VerificationProgress>;

export const Verification = z.object({
  events: z.int(),
  eventsNotInViews: z
    .int()
    .describe(
      'How many of the newest events the views had not reached, so that they were not compared for those.',
    ),
  notChecked: z
    .array(z.object({ guarantee: z.string(), what: z.string() }))
    .describe(
      'The guarantees, or the parts of them, that only a record of the clients’ requests could show.',
    ),
  violations: z
    .array(
      z.object({
        guarantee: z.string(),
        message: z.string(),
        event: z
          .object({
            stream: z.string(),
            revision: z.int(),
            type: z.string(),
            at: Time,
            requestId: z.string(),
          })
          .nullable(),
      }),
    )
    .describe('The first of each guarantee that is broken, the earliest in the log first.'),
});
export type Verification = z.infer<typeof Verification>;
