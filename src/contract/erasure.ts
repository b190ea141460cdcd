import { z } from 'zod';
import { Time } from './fields.js';

export const ProjectErased = z
  .object({
    reason: z.string(),
    events: z.int().describe('How many events came before it in the project’s stream.'),
    lastFence: z.int().describe('A new project of this name gets only higher fences.'),
    slugs: z.record(z.string(), z.int()).describe('The slugs that it gave up, each with its generation.'),
    ended: z
      .object({
        tokens: z.array(Time).describe('When each was created.'),
        freezes: z.array(Time).describe('When each was set.'),
        policies: z.array(z.int()).describe('Their revisions.'),
      })
      .optional()
      .describe('What ends with the project. It has no names, since the next project’s readers see it.'),
  })
  .describe('All earlier events of the project are erased.');

export const Erasure = z
  .object({
    project: z.string(),
    at: Time,
    by: z.string(),
    reason: z.string(),
    events: z.int().describe('How many events were erased.'),
    slugs: z.array(z.string()).describe('The slugs that were released.'),
    ended: z
      .object({ tokens: z.int(), freezes: z.int(), policies: z.int() })
      .describe('How many tokens lost the project, and how many freezes and policies ended with it.'),
    remaining: z
      .object({
        tokens: z.array(z.string()).optional().describe('Only for an admin with no scope.'),
        freezes: z.array(z.string()),
        policies: z.array(z.string()),
      })
      .describe('The names of those that apply to a new project of this name, unless they apply to all.'),
    finished: z
      .boolean()
      .describe('False while its data is still being removed. That goes on by itself, even after a restart.'),
    needsScavenge: z.boolean().describe('Whether EventStoreDB keeps the bytes until its next scavenge.'),
  })
  .meta({ id: 'Erasure' });
export type Erasure = z.infer<typeof Erasure>;
