import { z } from 'zod';
import { Label, Name } from './fields.js';
import { LIMITS } from './limits.js';

export const TeamName = Name;
export const Teams = z
  .array(TeamName)
  .min(1, 'must hold a team; leave it out for none')
  .max(LIMITS.patternsPerToken);

/** Only A to Z are lowered. Unicode's rules would turn a look-alike, such as the Kelvin sign, into another's name. */
export function lowerAscii(name: string): string {
  return name.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());
}

/** A person or a provider's subject, such as `alice@example.com` or `github:alice`. */
export const PersonName = Label.min(1, 'must not be empty')
  .refine((name) => !/\p{Cc}|^ | $/u.test(name), 'may hold no control characters, and no space at either end')
  .overwrite(lowerAscii);

export const VerifiedIdentity = z
  .object({
    provider: z.string().describe("Its name in the server's configuration."),
    actor: z.string().optional(),
    repository: z.string().optional(),
    ref: z.string().optional(),
  })
  .meta({ id: 'VerifiedIdentity', description: 'What an identity provider vouched for.' });
export type VerifiedIdentity = z.infer<typeof VerifiedIdentity>;

/** What a request and its deployment record of the caller. An ordinary API token has none of these. */
export const requesterFields = {
  person: z.string().optional().describe('The person who asked, or who started the job that asked.'),
  teams: z.array(z.string()).optional().describe('The teams that the caller had.'),
  verified: VerifiedIdentity.optional(),
};
