import { z } from 'zod';
import { Time } from './fields.js';
import { LockSet } from './locks.js';
import { requesterFields } from './identity.js';
import { Approval, PolicyDenial, PolicyRef, SourceDeployment } from './policy-results.js';

export const DeploymentStatus = z.enum([
  'queued',
  'claimed',
  'running',
  'succeeded',
  'failed',
  'cancelled',
  'superseded',
  'abandoned',
]);
export type DeploymentStatus = z.infer<typeof DeploymentStatus>;

export const Outcome = z.enum(['succeeded', 'failed', 'cancelled']);
export type Outcome = z.infer<typeof Outcome>;

export const RunBy = z.enum(['caller', 'orchestrator']);
export type RunBy = z.infer<typeof RunBy>;

export const Kind = z.enum(['deploy', 'task', 'destroy']);
export type Kind = z.infer<typeof Kind>;

export const OnConflict = z.enum(['reject', 'queue', 'latest', 'cancel']);
export type OnConflict = z.infer<typeof OnConflict>;

export const WaitingFor = z.enum(['turn', 'debounce', 'freeze', 'approval', 'lock', 'worker']);
export type WaitingFor = z.infer<typeof WaitingFor>;

export const WorkerAvailability = z
  .enum(['ready', 'busy', 'none'])
  .describe('Whether a worker that covers the environment has announced itself lately, and has room.');
export type WorkerAvailability = z.infer<typeof WorkerAvailability>;

const text = z.string().nullable();

/** A success that a rollback can go back to. */
export const RollbackTarget = z.object({ id: z.string(), version: text }).meta({ id: 'RollbackTarget' });
export type RollbackTarget = z.infer<typeof RollbackTarget>;

/** Why a request's `sequence` may not be deployed. */
export const Outdated = z
  .object({
    cause: z
      .enum(['newer', 'rerun', 'rollback', 'inherited'])
      .describe(
        '`newer`: a higher number came first. `rerun`: something else has been deployed since this number. ' +
          '`rollback`: a rollback came after this number. `inherited`: a higher number came first, before counters existed.',
      ),
    sequence: z.int().describe("The request's number."),
    newerSequence: z.int().describe('The number that it is compared with.'),
    counter: text,
    deploymentId: z.string().describe('The deployment that makes it outdated.'),
  })
  .meta({ id: 'Outdated' });
export type Outdated = z.infer<typeof Outdated>;

export const Deployment = z
  .object({
    id: z.string(),
    project: z.string(),
    environment: z.string(),
    status: DeploymentStatus,
    waitingFor: WaitingFor.nullable().describe('Why it has not started. Null once it runs or has ended.'),
    workers: WorkerAvailability.nullable().describe('Only while an orchestrator has yet to start it.'),
    revision: z.int().describe('Rises with every change; pass it as `after` to wait for the next.'),
    version: text,
    previousVersion: text.describe('The version that was live when it got the claim. Null until then.'),
    actor: text.describe('Who the caller acts for. It is only a claim, unless `verified` has an actor.'),
    principal: z.string().describe('The API token or the verified subject that made the request.'),
    ...requesterFields,
    requestId: z.string(),
    source: text,
    runUrl: text,
    slug: text,
    metadata: z.record(z.string(), z.unknown()).nullable(),
    kind: Kind,
    runBy: RunBy,
    onConflict: OnConflict,
    sequence: z.int().nullable(),
    counter: text.describe('What `sequence` is counted by. Null for the unnamed counter.'),
    override: text,
    rollbackTo: text.describe('The deployment that this one rolls back to.'),
    rollbackReason: text,
    leaseSeconds: z.int(),
    startTimeoutSeconds: z.int().nullable(),
    maxRunSeconds: z.int().nullable(),
    holdOnAbandon: z.boolean(),
    holdOnFailure: z.literal(true).optional(),
    locks: LockSet.optional().describe('The locks that it got with its claim, or is waiting for.'),
    policies: z.array(PolicyRef).optional().describe('Those that it was last checked against, if any.'),
    approval: Approval.optional().describe('Present if a policy asked for approval.'),
    promotedFrom: SourceDeployment.optional().describe('Present if it was requested with `from`.'),
    denial: PolicyDenial.optional().describe('Present if it was cancelled because of a policy.'),
    fence: z.int().nullable().describe('Rises with every claim of the environment. Null until claimed.'),
    holder: text.describe('The orchestrator that started it.'),
    progress: text,
    error: text,
    url: text,
    cancelRequested: z.boolean(),
    reason: text.describe(
      'Why it was abandoned (`silent`, `never_started`, `forced`), superseded (`replaced`, `outdated`) or cancelled.',
    ),
    stoppedBy: z
      .object({ principal: z.string(), reason: z.string() })
      .nullable()
      .describe('Who last cancelled it, force-released it or released its hold, and why.'),
    supersededBy: text,
    lateResult: Outcome.nullable().describe('What its holder reported after it was abandoned.'),
    requestedAt: Time,
    notBefore: Time.nullable().describe('The end of its debounce.'),
    claimedAt: Time.nullable(),
    startedAt: Time.nullable(),
    lastHeartbeatAt: Time.nullable(),
    expiresAt: Time.nullable().describe('When it is abandoned unless it is heard from.'),
    endedAt: Time.nullable(),
  })
  .meta({ id: 'Deployment' });
export type Deployment = z.infer<typeof Deployment>;

export const DeploymentAnswer = z.object({ deployment: Deployment });
export type DeploymentAnswer = z.infer<typeof DeploymentAnswer>;

export const InterventionAnswer = DeploymentAnswer.extend({
  tooLate: z.boolean().describe('Whether it had already ended in another way, so that nothing was done.'),
});
export type InterventionAnswer = z.infer<typeof InterventionAnswer>;

export const HeartbeatAnswer = z.object({
  granted: z.boolean().describe('Whether the caller may deploy now.'),
  deployment: Deployment,
  queuePosition: z.int().nullable().describe('Its place among the waiters, from 1.'),
});
export type HeartbeatAnswer = z.infer<typeof HeartbeatAnswer>;

export const ClaimAnswer = HeartbeatAnswer.extend({
  granted: z
    .boolean()
    .describe('Whether the deployment holds the claim. Deploy only with this and a `claimToken`.'),
  claimToken: z.string().optional().describe('Only for whoever is to run the deployment.'),
  heartbeatSeconds: z.number(),
  leaseSeconds: z.int(),
});
export type ClaimAnswer = z.infer<typeof ClaimAnswer>;
