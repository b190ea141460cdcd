import { z } from 'zod';
import { LIMITS } from './limits.js';

export const BatchBody = z.strictObject({
  requests: z
    .array(
      z.strictObject({
        method: z.string(),
        path: z
          .string()
          .describe('As it would be sent alone, such as `/v1/projects/shop/deployments/dep_1/heartbeat`.'),
        body: z.unknown().optional(),
        idempotencyKey: z.string().optional(),
      }),
    )
    .max(LIMITS.batchRequests, `must hold at most ${LIMITS.batchRequests} requests`),
});
export type BatchBody = z.infer<typeof BatchBody>;
export type BatchRequest = BatchBody['requests'][number];

export const BatchAnswer = z.object({
  answers: z
    .array(z.object({ status: z.int(), body: z.unknown() }))
    .describe('In the order of the requests.'),
});
export type BatchAnswer = z.infer<typeof BatchAnswer>;
