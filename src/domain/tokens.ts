import type { Map } from 'immutable';
import type { RotateTokenBody, StoredToken, TokenBody, TokenInfo } from '../contract/index.js';
import { type CommandContext, createEvent, type EventOf, SYSTEM_PRINCIPAL } from './events.js';
import { isNameOf, personBehind } from './persons.js';
import { isoTime } from './time.js';

/** The principal of the admin token, which is a setting of the server and not part of the log. */
export const ADMIN_PRINCIPAL = 'admin';

const DEFAULT_OVERLAP_SECONDS = 24 * 3600;
/** A replaced secret that has expired can still finish a deployment that it began, so a few are kept. */
const REPLACED_SECRETS_KEPT = 10;

/** A token, as one of its secrets gives it. */
export interface TokenSecret extends TokenInfo {
  /** How many rotations ago this secret was replaced. Absent for the present one. */
  readonly rotationsAgo?: number;
}

export type Tokens = Map<string, TokenSecret>;
type TokenEvent = EventOf<'TokenCreated' | 'TokenRotated' | 'TokenRevoked'>;

export type TokenRefusal =
  | 'token_in_the_past'
  | 'token_has_expired'
  | 'token_name_reserved'
  | 'token_name_taken'
  | 'token_of_another_person'
  | 'admin_token_is_a_setting'
  | 'no_such_token';

type Outcome = TokenRefusal | { readonly event: TokenEvent; readonly result: TokenInfo };

export function evolveTokens(tokens: Tokens, event: TokenEvent): Tokens {
  const hash = event.secrets?.tokenHash ?? '';
  if (event.type === 'TokenCreated') return tokens.set(hash, tokenOf(event));
  const secrets = tokens.filter((token) => token.name === event.data.name);
  if (event.type === 'TokenRevoked' && event.data.onlyFor !== undefined) {
    const { onlyFor } = event.data;
    const others = ({ projects }: TokenInfo): string[] => (projects ?? []).filter((each) => each !== onlyFor);
    return tokens.merge(secrets.map((secret) => ({ ...secret, projects: others(secret) })));
  }
  let after = tokens.deleteAll(secrets.keys());
  if (event.type === 'TokenRevoked') return after;
  for (const [formerHash, secret] of secrets) {
    const rotationsAgo = (secret.rotationsAgo ?? 0) + 1;
    if (rotationsAgo === 1) after = after.set(hash, rotated(secret, event));
    const expiresAt = earlier(secret.expiresAt, event.data.previousExpiresAt);
    if (rotationsAgo <= REPLACED_SECRETS_KEPT)
      after = after.set(formerHash, { ...secret, expiresAt, rotationsAgo });
  }
  return after;
}

/** Each token once, as its present secret gives it. */
export function presentTokens({ tokensByHash }: { tokensByHash: Tokens }): TokenInfo[] {
  return [...tokensByHash.values()].filter((token) => !token.rotationsAgo);
}

export function findToken(state: { tokensByHash: Tokens }, name: string): TokenInfo | undefined {
  return state.tokensByHash.find((token) => token.name === name && !token.rotationsAgo);
}

function tokenOf({ data, principal, at }: EventOf<'TokenCreated'>): TokenInfo {
  return { ...data, createdBy: principal, createdAt: at };
}

function rotated(
  { person, onBehalfOf, ...token }: TokenInfo,
  { data, at }: EventOf<'TokenRotated'>,
): TokenInfo {
  return { ...token, ...data, rotatedAt: at };
}

function earlier(time: string | null, limit: string): string {
  return time !== null && time < limit ? time : limit;
}

type Owner = Pick<StoredToken, 'person' | 'onBehalfOf'>;

/**
 * Approvals depend on whose a secret is, and whoever makes a secret has seen it. So it is that person's, or counts as
 * theirs. Only an API token with no one behind it, which comes from the server's admin token, may name someone else.
 */
function ownerOfNewSecret({ caller = {}, principal }: CommandContext, wanted: Owner): Owner {
  const maker = personBehind(caller) ?? (caller.verified && principal);
  if (maker)
    return caller.person && isNameOf(caller, wanted.person) ? { person: maker } : { onBehalfOf: maker };
  const { person, onBehalfOf } = wanted;
  return { ...(person && { person }), ...(onBehalfOf && { onBehalfOf }) };
}

export function createToken(
  state: { tokensByHash: Tokens },
  { body, tokenHash }: { body: TokenBody; tokenHash: string },
  context: CommandContext,
): Outcome {
  const { name, expiresAt, person = context.caller?.person } = body;
  if (expiresAt && Date.parse(expiresAt) <= context.now) return 'token_in_the_past';
  if (name === ADMIN_PRINCIPAL || name === SYSTEM_PRINCIPAL) return 'token_name_reserved';
  if (findToken(state, name)) return 'token_name_taken';
  const owner = ownerOfNewSecret(context, { person });
  if (person && !owner.person) return 'token_of_another_person';
  const token = { projects: null, environments: null, expiresAt: null, ...body, ...owner };
  const event = createEvent(context, 'TokenCreated', token, { secrets: { tokenHash } });
  return { event, result: tokenOf(event) };
}

export function rotateToken(
  state: { tokensByHash: Tokens },
  { name, body, tokenHash }: { name: string; body: RotateTokenBody; tokenHash: string },
  context: CommandContext,
): Outcome {
  if (name === ADMIN_PRINCIPAL) return 'admin_token_is_a_setting';
  const token = findToken(state, name);
  if (!token) return 'no_such_token';
  const { overlapSeconds = DEFAULT_OVERLAP_SECONDS, expiresAt = token.expiresAt } = body;
  if (expiresAt && Date.parse(expiresAt) <= context.now)
    return body.expiresAt ? 'token_in_the_past' : 'token_has_expired';
  const previousExpiresAt = earlier(token.expiresAt, isoTime(context.now + overlapSeconds * 1000));
  const data = { name, expiresAt, previousExpiresAt, ...ownerOfNewSecret(context, token) };
  const event = createEvent(context, 'TokenRotated', data, { secrets: { tokenHash } });
  return { event, result: rotated(token, event) };
}

export function revokeToken(
  state: { tokensByHash: Tokens },
  { name }: { name: string },
  context: CommandContext,
): Outcome {
  if (name === ADMIN_PRINCIPAL) return 'admin_token_is_a_setting';
  const token = findToken(state, name);
  return token ? { event: createEvent(context, 'TokenRevoked', { name }), result: token } : 'no_such_token';
}
