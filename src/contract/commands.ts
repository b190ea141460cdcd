import { z } from 'zod';
import { Kind, OnConflict, Outcome, RunBy } from './deployment.js';
import {
  EnvironmentName,
  EnvironmentPattern,
  Id,
  Label,
  Metadata,
  Pattern,
  Reason,
  shortenedText,
  Slug,
  Url,
  wholeNumber,
} from './fields.js';
import { LIMITS } from './limits.js';

/** What a rollback shares with a publish. */
const requestFields = {
  actor: Label.optional().describe('Who the caller acts for.'),
  source: Label.optional().describe('Where the request came from, such as `button` or `github-actions`.'),
  runUrl: Url.optional(),
  slug: Slug.optional().describe('A link name, unique across projects.'),
  metadata: Metadata.optional(),
  runBy: RunBy.optional().describe('Default `caller`.'),
  onConflict: OnConflict.optional().describe('Default `reject`; for a rollback, `queue`.'),
  override: Reason.optional().describe(
    'For admins: this one request passes freezes, holds, the order and policies.',
  ),
  leaseSeconds: wholeNumber(1, LIMITS.leaseSeconds)
    .optional()
    .describe("How long the holder may be silent. Default, the server's, which is 300."),
  maxRunSeconds: wholeNumber(1, LIMITS.runSeconds).optional().describe('When to ask the holder to stop.'),
  startTimeoutSeconds: wholeNumber(1, LIMITS.runSeconds)
    .optional()
    .describe('With `orchestrator`: how long the claim may go unstarted. Default, the lease.'),
  holdOnAbandon: z.boolean().optional().describe('Freezes the environment if the holder goes silent.'),
  holdOnFailure: z.boolean().optional().describe('Freezes the environment if it fails.'),
};

function startTimeoutFits(body: { runBy?: RunBy; startTimeoutSeconds?: number }): boolean {
  return body.startTimeoutSeconds === undefined || body.runBy === 'orchestrator';
}
const startTimeoutIssue = { path: ['startTimeoutSeconds'], error: 'needs runBy "orchestrator"' };

export const PublishBody = z
  .strictObject({
    version: Label.optional(),
    from: EnvironmentName.optional().describe(
      'Deploys the version and metadata that are live in this environment. A `version` must then be that one.',
    ),
    ...requestFields,
    kind: Kind.optional().describe('Default `deploy`.'),
    sequence: wholeNumber(0, Number.MAX_SAFE_INTEGER - 1)
      .optional()
      .describe('A pipeline number, say.'),
    counter: Label.trim()
      .min(1, 'must not be empty; leave it out for the unnamed counter')
      .optional()
      .describe(
        'What `sequence` is counted by, such as a workflow. Only numbers of one counter are compared.',
      ),
    debounceSeconds: wholeNumber(0, LIMITS.debounceSeconds)
      .optional()
      .describe('With `latest` or `cancel`: how long to gather newer requests.'),
  })
  .refine(startTimeoutFits, startTimeoutIssue)
  .refine((body) => body.counter === undefined || body.sequence !== undefined, {
    path: ['counter'],
    error: 'needs a "sequence"',
  })
  .refine((body) => body.from === undefined || body.metadata === undefined, {
    path: ['metadata'],
    error: 'cannot be combined with "from", which copies it',
  })
  .refine((body) => body.from === undefined || (body.kind ?? 'deploy') === 'deploy', {
    path: ['from'],
    error: 'is only for the kind "deploy"',
  })
  .refine((body) => !body.debounceSeconds || body.onConflict === 'latest' || body.onConflict === 'cancel', {
    path: ['debounceSeconds'],
    error: 'needs onConflict "latest" or "cancel"',
  });
export type PublishBody = z.infer<typeof PublishBody>;

export const RollbackBody = z
  .strictObject({
    to: Id.optional().describe(
      "A succeeded deployment of this environment. Default, the environment's `rollbackTarget`.",
    ),
    toVersion: Label.optional().describe('In place of `to`: the newest success of this version.'),
    reason: Reason.optional(),
    ...requestFields,
  })
  .refine(startTimeoutFits, startTimeoutIssue)
  .refine((body) => body.to === undefined || body.toVersion === undefined, {
    path: ['toVersion'],
    error: 'cannot be combined with "to"',
  });
export type RollbackBody = z.infer<typeof RollbackBody>;

const ClaimToken = z
  .string('must be the claimToken of the publish or start answer')
  .min(1)
  .max(LIMITS.labelLength);

export const StartBody = z.strictObject({ holder: Label.min(1, 'must name the orchestrator') });
export type StartBody = z.infer<typeof StartBody>;

export const WorkerBody = z.strictObject({
  holder: StartBody.shape.holder,
  project: Pattern.optional().describe("What it takes, within its token's scope. Default, all."),
  environment: EnvironmentPattern.optional(),
  busy: z.boolean().describe('Whether it is running all that it can.'),
});
export type WorkerBody = z.infer<typeof WorkerBody>;

export const WorkerAnswer = z.object({
  aliveSeconds: z.int().describe('How long it now counts as alive. Announce it again well before that.'),
});
export type WorkerAnswer = z.infer<typeof WorkerAnswer>;

export const HeartbeatBody = z.strictObject({
  claimToken: ClaimToken,
  progress: shortenedText(LIMITS.progressLength).optional(),
});
export type HeartbeatBody = z.infer<typeof HeartbeatBody>;

export const CompleteBody = z.strictObject({
  claimToken: ClaimToken,
  outcome: Outcome,
  error: shortenedText(LIMITS.errorLength).optional(),
  url: Url.optional(),
});
export type CompleteBody = z.infer<typeof CompleteBody>;

export const ReasonBody = z.strictObject({ reason: Reason });
export type ReasonBody = z.infer<typeof ReasonBody>;

export const SlugAnswer = z.object({ slug: z.string(), project: z.string(), reserved: z.boolean() });
export type SlugAnswer = z.infer<typeof SlugAnswer>;
