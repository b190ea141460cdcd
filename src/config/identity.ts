import { z } from 'zod';
import { lowerAscii, PersonName, wholeNumber } from '../contract/index.js';
import { BaseUrl, isSecureUrl, variableName, type Variables } from './fields.js';
import { Grant, isPublicIssuer, whyOpenToStrangers } from './grants.js';

/** What stands before the colon in `team:release` and in `token:github:x`. No provider may have these names. */
export const RESERVED_PREFIXES = ['team', 'token'];

const nonEmpty = z.string().min(1, 'must not be empty');

const ProviderFields = z.strictObject({
  name: z
    .string()
    .regex(
      /^[a-z][a-z0-9_-]{0,31}$/,
      'must be up to 32 small letters, digits, - and _, starting with a letter',
    )
    .refine((name) => !RESERVED_PREFIXES.includes(name), 'is reserved'),
  issuer: BaseUrl.refine((url) => isSecureUrl(new URL(url)), 'must use https, unless it is on loopback'),
  /** With it, the provider's JWTs are accepted as bearer tokens. */
  audience: nonEmpty.optional(),
  /** With it, people can sign in. */
  clientId: nonEmpty.optional(),
  clientSecretEnv: z.string().optional(),
  scopes: z.array(z.string().regex(/^[!-~]+$/, 'must be one scope, with no spaces')).optional(),
  sessionHours: wholeNumber(1, 168).default(8),
  subjectClaim: nonEmpty.default('sub'),
  actorClaim: nonEmpty.optional(),
  grants: z.array(Grant).min(1, 'must hold a grant'),
});
export type Provider = z.infer<typeof ProviderFields>;

export function identitySection(variables: Variables): z.ZodType<Provider[]> {
  const provider = ProviderFields.extend({ clientSecretEnv: variableName(variables).optional() });
  return z.array(provider).superRefine(
    (providers, context) => {
      for (const [index, each] of providers.entries())
        for (const [path, message] of mistakesOf(each, providers.slice(0, index)))
          context.addIssue({ code: 'custom', path: [index, ...path], message });
    },
    { when: ({ issues }) => issues.length === 0 },
  );
}

function* mistakesOf(provider: Provider, earlier: readonly Provider[]): Generator<[PropertyKey[], string]> {
  const { name, issuer, audience, clientId, clientSecretEnv, grants } = provider;
  if (earlier.some((other) => other.name === name)) yield [['name'], 'is that of an earlier provider'];
  if (issuer.endsWith('/') && isPublicIssuer(issuer.slice(0, -1)))
    yield [['issuer'], 'must not end with a slash, because the "iss" of its JWTs does not'];
  if (!audience && !clientId) yield [[], 'needs an audience for jobs, or a clientId for people'];
  if (clientSecretEnv && !clientId) yield [['clientSecretEnv'], 'needs a clientId'];
  if (audience && earlier.some((other) => other.issuer === issuer && other.audience === audience))
    yield [['audience'], 'is that of an earlier provider with this issuer. Add these grants to that one'];
  for (const [index, grant] of grants.entries()) {
    const cause = whyOpenToStrangers(issuer, grant);
    if (cause) yield [['grants', index, 'when'], cause];
  }
}

/** A mistyped provider would go unnoticed, and let that person approve what they have pushed. */
export function* namesOfNoProvider(
  people: Readonly<Record<string, readonly string[]>>,
  providers: readonly Provider[],
): Generator<[PropertyKey[], string]> {
  const prefixes = ['token', ...providers.map(({ name }) => name)];
  for (const [person, names] of Object.entries(people)) {
    for (const [index, name] of names.entries()) {
      const prefix = /^([^:]*):/.exec(name)?.[1];
      if (prefix !== undefined && !prefixes.includes(prefix))
        yield [[person, index], `starts with "${prefix}:", and no provider in identity has that name`];
    }
  }
}

/** Each person, with their other names. Its keys are lowered last, so that no entry silently replaces another. */
export const PeopleSection = z.record(z.string(), z.array(PersonName)).transform((people, context) => {
  const refuse = (path: PropertyKey[], message: string): void =>
    context.addIssue({ code: 'custom', path, message });
  const owners = new Map<string, string>();
  for (const person of Object.keys(people)) {
    const { data: name = '', error } = PersonName.safeParse(person);
    if (error) refuse([person], error.issues[0]!.message);
    else if (owners.has(name)) refuse([person], 'is the same person as an earlier entry');
    owners.set(name, person);
  }
  for (const [person, names] of Object.entries(people)) {
    for (const [index, name] of names.entries()) {
      const owner = owners.get(name) ?? person;
      if (owner !== person) refuse([person, index], `is also a name of ${owner}`);
      owners.set(name, owner);
    }
  }
  return Object.fromEntries(Object.entries(people).map(([person, names]) => [lowerAscii(person), names]));
});
