import { z } from 'zod';
import { EnvironmentPattern, Pattern, Reason, Time } from './fields.js';

/** How it became known that the store may have lost history. */
export const RecoveryCause = z.enum(['log_shortened', 'database_changed', 'restored', 'operator']);
export type RecoveryCause = z.infer<typeof RecoveryCause>;

export const EndPauseBody = z.strictObject({
  project: Pattern.default('*'),
  environment: EnvironmentPattern.default('*'),
  reason: Reason,
});
export type EndPauseBody = z.output<typeof EndPauseBody>;
export type EndPauseInput = z.input<typeof EndPauseBody>;

export const RecoveryAnswer = z.object({
  recovery: z.object({
    cause: RecoveryCause,
    detail: z.string().describe("What was noticed, or the operator's reason."),
    startedAt: Time,
    pauseSeconds: z
      .int()
      .describe('The shortest pause. An environment that has used a longer lease pauses for that.'),
    fenceFloor: z.int().describe('The lowest fence from now on.'),
  }),
});
export type RecoveryAnswer = z.infer<typeof RecoveryAnswer>;
