import { z } from 'zod';
import { EnvironmentPattern, LIMITS, Pattern, Role, TeamName } from '../contract/index.js';
import { optionalList } from './fields.js';

/** `{repository}` stands for the value of that claim. */
export const PLACEHOLDER = /\{([^{}]+)\}/g;

export function claimsIn(templates: readonly string[]): string[] {
  return templates.flatMap((template) => [...template.matchAll(PLACEHOLDER)].map(([, name]) => name!));
}

/** Every token of a provider has these, so they tell no one apart. */
const COMMON_CLAIMS = ['iss', 'aud', 'azp', 'exp', 'iat', 'nbf', 'jti'];

const mustBeText = { error: 'must be text, or a list of texts. Put it in quotes' };
const ClaimPattern = z.union([z.string().min(1, 'must not be empty'), z.int(), z.boolean()], mustBeText);
const Alternatives = z
  .union([ClaimPattern, z.array(ClaimPattern).min(1, 'must not be empty')], mustBeText)
  .transform((given) => [given].flat().map(String));

function templates(filledIn: z.ZodType): z.ZodOptional<z.ZodArray<z.ZodString>> {
  const template = z.string().superRefine((given, context) => {
    const example = given.replaceAll(PLACEHOLDER, 'x');
    const message = /[{}]/.test(example)
      ? 'has a { or } that encloses no claim'
      : filledIn.safeParse(example).error?.issues[0]?.message;
    if (message) context.addIssue({ code: 'custom', message });
  });
  return optionalList(template, LIMITS.patternsPerToken);
}

const NO_CONDITION =
  'needs a condition other than *, or it would let in everyone who has a token of this issuer';

export const Grant = z.strictObject({
  /** For each claim, the patterns of which one must match. */
  when: z
    .record(z.string(), Alternatives, { error: ({ input }) => (input ? undefined : NO_CONDITION) })
    .refine(
      (when) =>
        Object.entries(when).some(
          ([claim, patterns]) =>
            !COMMON_CLAIMS.includes(claim) && !patterns.some((each) => /^\*+$/.test(each)),
        ),
      { error: NO_CONDITION, when: ({ issues }) => issues.length === 0 },
    ),
  role: Role,
  projects: templates(Pattern),
  environments: templates(EnvironmentPattern),
  teams: templates(TeamName),
});
export type Grant = z.infer<typeof Grant>;

/** Anyone can get a token from these issuers, with any branch, environment and audience. Only these claims say whose it is. */
const OWNER_CLAIMS = new Map([
  [
    'https://token.actions.githubusercontent.com',
    {
      example: 'repository_owner_id',
      claims: /^(sub|(job_)?workflow_ref|(repository|repository_owner|enterprise|actor)(_id)?)$/,
    },
  ],
  [
    'https://gitlab.com',
    {
      example: 'namespace_id',
      claims:
        /^(sub|email|groups(_direct)?|nickname|preferred_username|ci_config_ref_uri|(job_)?(project|namespace)_(id|path)|user_(id|login|email))$/,
    },
  ],
]);

export const isPublicIssuer = (issuer: string): boolean => OWNER_CLAIMS.has(issuer);

/** The part of a claim that no stranger can choose: an address's domain, or else what stands before the first slash. */
function ownerIn(claim: string, pattern: string): string {
  if (claim.endsWith('email')) return pattern.split('@').at(-1)!;
  return pattern.replace(/^gitlab\.com\//, '').split('/')[0]!;
}

/** On a public issuer: why the grant would let strangers in, if it would. */
export function whyOpenToStrangers(issuer: string, { when }: Grant): string | undefined {
  const owner = OWNER_CLAIMS.get(issuer);
  const namesAnOwner = ([claim, patterns]: [string, string[]]): boolean =>
    owner!.claims.test(claim) && patterns.every((each) => !ownerIn(claim, each).includes('*'));
  if (!owner || Object.entries(when).some(namesAnOwner)) return undefined;
  return `would let in anyone's repository on this issuer. Add a condition such as ${owner.example}`;
}
