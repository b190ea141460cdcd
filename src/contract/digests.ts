import { z } from 'zod';
import { Time } from './fields.js';

const sha256 = z.string().regex(/^[0-9a-f]{64}$/, 'must be 64 hexadecimal digits');

export const StreamDigest = z.object({
  stream: z.string(),
  events: z.int().min(1),
  content: sha256.describe('A hash of the whole of each event since the latest erasure.'),
  order: sha256.describe("A hash of each event's id and its number in the log."),
});
export type StreamDigest = z.infer<typeof StreamDigest>;

export const Digest = z
  .object({
    format: z.literal('shiplock-digest'),
    version: z.literal(1),
    createdAt: Time,
    events: z.int().min(0),
    lastEventId: z.guid().nullable(),
    streams: z.array(StreamDigest).describe('In the order of their first events.'),
    erasedLater: z
      .array(z.string())
      .optional()
      .describe('With `events`: the projects that were erased after those.'),
    notYetErased: z
      .array(z.string())
      .optional()
      .describe(
        'With `events`: the erased projects whose streams still have events from before the erasure.',
      ),
  })
  .meta({ id: 'Digest' });
export type Digest = z.infer<typeof Digest>;

export const DigestQuery = z.strictObject({
  events: z.coerce
    .number()
    .int()
    .min(1)
    .optional()
    .describe('Stops after this many events, to check an earlier digest.'),
  lastEventId: z.guid().optional().describe('With `events`: goes on to this event, if it comes later.'),
});
export type DigestQuery = z.infer<typeof DigestQuery>;
