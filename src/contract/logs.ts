import { z } from 'zod';
import { HeartbeatBody } from './commands.js';
import { queryNumber, wholeNumber } from './fields.js';
import { LIMITS } from './limits.js';

/** A petabyte, which leaves room to add to it without losing precision. */
const LAST_OFFSET = 2 ** 50;

export const LogBody = z.strictObject({
  claimToken: HeartbeatBody.shape.claimToken,
  offset: wholeNumber(0, LAST_OFFSET).describe('How many bytes of UTF-8 come before `text`.'),
  text: z.string().describe('An empty text only starts the log, and asks where it ends.'),
});
export type LogBody = z.infer<typeof LogBody>;

export const LogAnswer = z.object({
  next: z.int().describe('The offset at which the log ends.'),
  conflict: z.boolean().describe('Whether the log has other text at this offset, so that nothing was added.'),
});
export type LogAnswer = z.infer<typeof LogAnswer>;

export const LogQuery = z
  .strictObject({
    offset: queryNumber(0, 2 * LAST_OFFSET)
      .optional()
      .describe('The `next` of the previous answer. Default 0.'),
    tail: queryNumber(1, LIMITS.logBytes)
      .optional()
      .describe('In place of `offset`: start this many bytes before the end.'),
    wait: queryNumber(0, LIMITS.waitSeconds)
      .optional()
      .describe('How many seconds to wait for more text, or for the deployment to end.'),
  })
  .refine(({ offset, tail }) => offset === undefined || tail === undefined, {
    path: ['tail'],
    error: 'cannot be combined with "offset"',
  });
export type LogQuery = z.infer<typeof LogQuery>;

export const LogSize = z.object({
  size: z.int().nullable().describe('How many bytes were written, kept or not. Null if there is no log.'),
});
export type LogSize = z.infer<typeof LogSize>;

export const LogPage = LogSize.extend({
  text: z.string().describe('As it was written, with a line in place of each part that was not kept.'),
  next: z.int().describe('The offset to ask for next.'),
  ended: z.boolean().describe('Whether the deployment has ended, and this is the end of its log.'),
});
export type LogPage = z.infer<typeof LogPage>;
