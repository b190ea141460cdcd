import { z } from 'zod';

/** How it became known that the store may have lost history. */
export const RecoveryCause = z.enum(['log_shortened', 'database_changed', 'restored', 'operator']);
export type RecoveryCause = z.infer<typeof RecoveryCause>;
