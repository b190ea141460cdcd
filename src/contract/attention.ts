import { z } from 'zod';
import { Deployment } from './deployment.js';
import { Time } from './fields.js';
import { Environment, EnvironmentsQuery, pageOf } from './queries.js';

export const AttentionReason = z.enum(['held', 'abandoned', 'failed', 'uncertain']);
export type AttentionReason = z.infer<typeof AttentionReason>;

export const AttentionItem = z
  .object({
    reason: AttentionReason.describe('A hold if there is one, or else the latest thing that went wrong.'),
    since: Time,
    deployment: Deployment.nullable().describe('The one that went wrong. Null if the cause is a recovery.'),
    environment: Environment,
  })
  .meta({ id: 'AttentionItem' });
export type AttentionItem = z.infer<typeof AttentionItem>;

export const AttentionPage = pageOf(AttentionItem).and(
  z.object({ total: z.int().describe('Of all pages.') }),
);
export type AttentionPage = z.infer<typeof AttentionPage>;

export const AttentionQuery = EnvironmentsQuery.pick({
  project: true,
  environment: true,
  search: true,
  limit: true,
}).extend({
  cursor: z
    .string()
    .regex(/^\d{1,15},[!-+\--~]{1,128},[^\p{Cs}\0]{1,255}$/u, 'must be the `next` of an earlier page')
    .optional(),
});
export type AttentionQuery = z.infer<typeof AttentionQuery>;
