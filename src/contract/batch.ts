import { z } from 'zod';
import { LIMITS } from './limits.js';

export const BatchRequest = z.strictObject({
  method: z.string(),
  path: z
    .string()
    .describe('As it would be sent alone, such as `/v1/projects/shop/deployments/dep_1/heartbeat`.'),
  body: z.unknown().optional(),
  idempotencyKey: z.string().optional(),
});
export type BatchRequest = z.infer<typeof BatchRequest>;

export const BatchBody = z.strictObject({
  requests: z
    // Only described here. Each entry is validated by itself, so that a bad one does not refuse the others.
    .array(z.unknown().meta({ ...z.toJSONSchema(BatchRequest), $schema: undefined }))
    .max(LIMITS.batchRequests, `must hold at most ${LIMITS.batchRequests} requests`),
});
export type BatchBody = z.infer<typeof BatchBody>;

export const BatchAnswer = z.object({
  answers: z
    .array(z.object({ status: z.int(), body: z.unknown() }))
    .describe('In the order of the requests.'),
});
export type BatchAnswer = z.infer<typeof BatchAnswer>;
