import { Injectable } from '@nestjs/common';
import { Config } from '../../config/config.js';
import { type Provider, RESERVED_PREFIXES } from '../../config/identity.js';
import {
  LIMITS,
  lowerAscii,
  PersonName,
  type Principal,
  shorten,
  StoredToken,
  type TokenInfo,
  type VerifiedIdentity,
} from '../../contract/index.js';
import { isoTime, personBehind } from '../../domain/index.js';
import { Refusal } from '../http/refusal.js';
import { type Claims, rightsOf, valuesOf } from './grants.js';

/** Says who an API token, or the verified claims of a provider, stand for. */
@Injectable()
export class Principals {
  /** For each name in `people`, all names of that person, the main one first. */
  private readonly namesOfPerson = new Map<string, readonly string[]>();
  private readonly takenPrefixes: readonly string[];
  private readonly ofTokens = new WeakMap<TokenInfo, Principal>();
  private readonly tokens = new WeakMap<Principal, TokenInfo>();

  constructor({ identity, people }: Config) {
    for (const [person, aliases] of Object.entries(people))
      for (const name of [person, ...aliases]) this.namesOfPerson.set(name, [person, ...aliases]);
    this.takenPrefixes = [...RESERVED_PREFIXES, ...identity.map(({ name }) => name)].map(
      (name) => `${name}:`,
    );
  }

  /** A token that is named like a team or a provider's principal acts as `token:NAME`. */
  ofToken(token: TokenInfo): Principal {
    let principal = this.ofTokens.get(token);
    if (!principal) {
      const isAmbiguous = this.takenPrefixes.some((prefix) => token.name.startsWith(prefix));
      const name = isAmbiguous ? `token:${token.name}` : token.name;
      principal = this.withPeople({ ...StoredToken.parse(token), name });
      this.ofTokens.set(token, principal);
      this.tokens.set(principal, token);
    }
    return principal;
  }

  /** The API token that gave this principal, if one did. */
  tokenOf(principal: Principal): TokenInfo | undefined {
    return this.tokens.get(principal);
  }

  /**
   * The caller must have verified the claims. Someone who has signed in is a `person`, and a `job` only acts for one.
   * It throws a 403 that names the cause if no grant matches.
   */
  ofClaims(provider: Provider, claims: Claims, kind: 'person' | 'job'): Principal {
    const rights = rightsOf(provider, claims);
    const subject = subjectOf(provider, claims);
    const verified = verifiedIdentity(provider, claims, kind === 'person' ? subject : undefined);
    const name = `${provider.name}:${subject}`;
    const expiresAt = typeof claims.exp === 'number' ? isoTime(claims.exp * 1000) : null;
    const actor = verified.actor && `${provider.name}:${lowerAscii(verified.actor)}`;
    const principal = { name, ...rights, expiresAt, verified };
    if (kind === 'person') return this.withPeople({ ...principal, person: subject });
    // The subjects of a provider at which people sign in are those people, however the JWT was got.
    const onBehalfOf = provider.clientId ? subject : actor;
    return this.withPeople(onBehalfOf ? { ...principal, onBehalfOf } : principal);
  }

  /** Gives the principal's person their main name and their aliases, as `people` has them today. */
  withPeople(principal: Principal): Principal {
    const names =
      this.namesOfPerson.get(personBehind(principal) ?? '') ?? this.namesOfPerson.get(principal.name);
    if (!names) return principal;
    const [main, ...others] = names;
    const aliases = [...new Set([...others, personBehind(principal) ?? main!])].filter(
      (name) => name !== main,
    );
    return { ...principal, [principal.person ? 'person' : 'onBehalfOf']: main, aliases };
  }
}

function subjectOf({ name, subjectClaim }: Provider, claims: Claims): string {
  const refuse = (cause: string): Refusal =>
    new Refusal(
      'forbidden',
      `The provider "${name}" names callers by the claim "${subjectClaim}", which ${cause}.`,
    );
  const [value, ...more] = valuesOf(claims, subjectClaim);
  if (value === undefined || more.length > 0) throw refuse('this token does not have as one text');
  // At some providers, anyone can enter another's address.
  if (subjectClaim === 'email' && valuesOf(claims, 'email_verified').includes('false'))
    throw refuse('it has not verified for this account');
  const subject = PersonName.safeParse(value);
  if (!subject.success) throw refuse(subject.error.issues[0]!.message);
  return subject.data;
}

function verifiedIdentity(
  { name, actorClaim }: Provider,
  claims: Claims,
  defaultActor?: string,
): VerifiedIdentity {
  const first = (...names: string[]): string | undefined => {
    const [value] = names.flatMap((claim) => valuesOf(claims, claim));
    return value && shorten(value, LIMITS.labelLength);
  };
  // GitHub's claim, and then GitLab's. GitLab's `ref` does not tell a branch from a tag.
  return {
    provider: name,
    actor: (actorClaim && first(actorClaim)) ?? defaultActor,
    repository: first('repository', 'project_path'),
    ref: first('ref_path', 'ref'),
  };
}
