import { z } from 'zod';
import { EnvironmentPattern, Name, Pattern, Time, TimeInput } from './fields.js';
import { LIMITS } from './limits.js';

/** From least to most: each role may do all that the one before it may. */
export const Role = z.enum(['viewer', 'deployer', 'admin']);
export type Role = z.infer<typeof Role>;

function patterns(pattern: z.ZodString): z.ZodArray<z.ZodString> {
  return z.array(pattern).min(1, 'must hold a pattern; leave it out for all').max(LIMITS.patternsPerToken);
}

export const TokenBody = z.strictObject({
  name: Name,
  role: Role,
  projects: patterns(Pattern).optional(),
  environments: patterns(EnvironmentPattern).optional(),
  expiresAt: TimeInput.optional(),
});
export type TokenBody = z.infer<typeof TokenBody>;

/** Who a bearer token stands for. A null list of patterns means all. */
export const Principal = z
  .object({
    name: z.string(),
    role: Role,
    projects: z.array(z.string()).nullable(),
    environments: z.array(z.string()).nullable(),
    expiresAt: Time.nullable(),
  })
  .meta({ id: 'Principal' });
export type Principal = z.infer<typeof Principal>;

export const TokenInfo = Principal.extend({ createdBy: z.string(), createdAt: Time });
export type TokenInfo = z.infer<typeof TokenInfo>;

export const CreatedToken = TokenInfo.extend({
  token: z.string().describe('The secret. It is shown only here.'),
});
export type CreatedToken = z.infer<typeof CreatedToken>;

export const TokenList = z.object({ items: z.array(TokenInfo) });
export type TokenList = z.infer<typeof TokenList>;

export const SignInCode = z.object({
  code: z
    .string()
    .describe('Open the dashboard at `/#sign-in=CODE`. It works once, and gives an admin token.'),
  expiresAt: Time,
});
export type SignInCode = z.infer<typeof SignInCode>;
