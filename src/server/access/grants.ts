import type { z } from 'zod';
import { claimsIn, type Grant, PLACEHOLDER } from '../../config/grants.js';
import type { Provider } from '../../config/identity.js';
import {
  EnvironmentPattern,
  LIMITS,
  Pattern,
  type Principal,
  shorten,
  TeamName,
} from '../../contract/index.js';
import { matchesPattern } from '../../domain/index.js';
import { Refusal } from '../http/refusal.js';

export type Claims = Readonly<Record<string, unknown>>;
type Rights = Pick<Principal, 'role' | 'projects' | 'environments' | 'teams'>;

/** The claims that say whose a token is. GitHub's and GitLab's come first, and then those of people. */
const OWNER_CLAIM = /^(repository|project|namespace|enterprise|job_project|job_namespace|sub$|email$|groups)/;

/** A claim as texts: one for each item of a list, and none if it is missing or is not text. */
export function valuesOf(claims: Claims, name: string): string[] {
  const given = Object.hasOwn(claims, name) ? claims[name] : undefined;
  return [given]
    .flat()
    .filter((value) => ['string', 'number', 'boolean'].includes(typeof value) && value !== '')
    .map(String);
}

/** What the first grant that matches gives. If none does, it throws a 403. */
export function rightsOf(provider: Provider, claims: Claims): Rights {
  const grant = provider.grants.find((each) => failedConditions(each, claims).length === 0);
  if (!grant) throw noGrant(provider, claims);
  const scope = (templates: readonly string[] | undefined, schema: z.ZodType<string>): string[] | null => {
    if (!templates) return null;
    const patterns = fillIn(templates, claims, schema);
    if (patterns.length > 0) return patterns;
    throw new Refusal(
      'forbidden',
      `The grant of "${provider.name}" takes its scope from the token, which gives no valid name: ${describe(claimsIn(templates), claims)}.`,
    );
  };
  const teams = fillIn(grant.teams ?? [], claims, TeamName);
  return {
    role: grant.role,
    projects: scope(grant.projects, Pattern),
    environments: scope(grant.environments, EnvironmentPattern),
    ...(teams.length > 0 && { teams }),
  };
}

function failedConditions({ when }: Grant, claims: Claims): string[] {
  return Object.entries(when)
    .filter(([name, patterns]) =>
      valuesOf(claims, name).every((value) => !patterns.some((pattern) => matchesPattern(pattern, value))),
    )
    .map(([name]) => name);
}

/** A list claim gives one name for each item. No name holds `*`, so a value with one gives nothing, and never a pattern. */
function fillIn(templates: readonly string[], claims: Claims, schema: z.ZodType<string>): string[] {
  const filled = templates.flatMap((template) =>
    // Splitting leaves the claims' names at the odd places.
    template.split(PLACEHOLDER).reduce(
      (starts, part, index) => {
        const texts = index % 2 ? valuesOf(claims, part).filter((value) => !/[*\s]/.test(value)) : [part];
        return starts.flatMap((start) => texts.map((text) => start + text)).slice(0, LIMITS.patternsPerToken);
      },
      [''],
    ),
  );
  return [...new Set(filled.flatMap((name) => schema.safeParse(name).data ?? []))].slice(
    0,
    LIMITS.patternsPerToken,
  );
}

/**
 * Names the conditions that failed in the nearest grant, with the token's own values and never the grant's. Where the
 * token is of another owner than the grant, the other conditions are none of its business.
 */
function noGrant({ name, grants }: Provider, claims: Claims): Refusal {
  const failures = grants.map((grant) => failedConditions(grant, claims));
  const ownerClaims = (failed: string[]): string[] => failed.filter((claim) => OWNER_CLAIM.test(claim));
  const [nearest = []] = failures.sort(
    (left, right) => ownerClaims(left).length - ownerClaims(right).length || left.length - right.length,
  );
  const shown = ownerClaims(nearest).length > 0 ? ownerClaims(nearest) : nearest;
  return new Refusal(
    'forbidden',
    `No grant of "${name}" accepts this token, because ${describe(shown, claims)}.`,
  );
}

function describe(names: readonly string[], claims: Claims): string {
  return [...new Set(names)]
    .map((name) => {
      const values = valuesOf(claims, name).map((value) => JSON.stringify(value));
      return `its claim "${name}" is ${shorten(values.join(', '), LIMITS.labelLength) || 'missing'}`;
    })
    .join(' and ');
}
