import { z } from 'zod';
import { EnvironmentPattern, Name, Pattern, Time, TimeInput, wholeNumber } from './fields.js';
import { PersonName, Teams, VerifiedIdentity } from './identity.js';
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
  teams: Teams.optional().describe('Policies can name these.'),
  person: PersonName.optional().describe('Whose token it is. A person can make only their own.'),
});
export type TokenBody = z.infer<typeof TokenBody>;

export const RotateTokenBody = z.strictObject({
  overlapSeconds: wholeNumber(0, 90 * 24 * 3600)
    .optional()
    .describe('How long earlier secrets still work. Default, a day.'),
  expiresAt: TimeInput.optional().describe("Default, the token's present expiry."),
});
export type RotateTokenBody = z.infer<typeof RotateTokenBody>;

/** What the log holds of an API token. A null list of patterns means all. */
export const StoredToken = z.object({
  name: z.string(),
  role: Role,
  projects: z.array(z.string()).nullable(),
  environments: z.array(z.string()).nullable(),
  expiresAt: Time.nullable(),
  teams: z.array(z.string()).optional(),
  person: z.string().optional().describe('The person that it is. Only a person can approve.'),
  onBehalfOf: z
    .string()
    .optional()
    .describe('A person behind it who is not the caller, such as the one who started a job.'),
});
export type StoredToken = z.infer<typeof StoredToken>;

/** Who a bearer token stands for. */
export const Principal = StoredToken.extend({
  aliases: z.array(z.string()).optional().describe('The other names of that person.'),
  verified: VerifiedIdentity.optional(),
}).meta({ id: 'Principal' });
export type Principal = z.infer<typeof Principal>;

export const TokenInfo = StoredToken.extend({
  createdBy: z.string(),
  createdAt: Time,
  rotatedAt: Time.optional(),
  previousExpiresAt: Time.optional().describe('When the secret that the last rotation replaced expires.'),
});
export type TokenInfo = z.infer<typeof TokenInfo>;

export const CreatedToken = TokenInfo.extend({
  token: z.string().describe('The secret. It is shown only here.'),
});
export type CreatedToken = z.infer<typeof CreatedToken>;

export const TokenList = z.object({ items: z.array(TokenInfo) });
export type TokenList = z.infer<typeof TokenList>;

export const ClaimKey = z.object({
  key: z.string().describe('The same for every token of the principal, and known to no other.'),
});
export type ClaimKey = z.infer<typeof ClaimKey>;

export const SignInCode = z.object({
  code: z
    .string()
    .describe('Open the dashboard at `/#sign-in=CODE`. It works once, and gives an admin token.'),
  expiresAt: Time,
});
export type SignInCode = z.infer<typeof SignInCode>;
