import { z } from 'zod';
import { queryNumber, Slug, Time } from './fields.js';
import { LIMITS } from './limits.js';

export const SlugsQuery = z.strictObject({
  limit: queryNumber(1, LIMITS.pageSize).optional().describe('Default 50.'),
  cursor: Slug.optional(),
});
export type SlugsQuery = z.infer<typeof SlugsQuery>;

export const ReservedSlug = z.object({
  slug: z.string(),
  reservedAt: Time,
  reservedBy: z.string().describe('The principal that reserved it, or first published with it.'),
});
export type ReservedSlug = z.infer<typeof ReservedSlug>;
