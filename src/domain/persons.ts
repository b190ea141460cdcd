import type { Deployment, Principal, PublishRequest } from '../contract/index.js';

/** What is known of a caller besides its name. An ordinary API token has none of it. */
export type CallerIdentity = Pick<Principal, 'teams' | 'person' | 'onBehalfOf' | 'aliases' | 'verified'>;
export type NamedCaller = CallerIdentity & Pick<Principal, 'name'>;

/** The person behind a caller, whether the caller is that person or only acts for them. */
export function personBehind({ person, onBehalfOf }: CallerIdentity): string | undefined {
  return person ?? onBehalfOf;
}

/** What a request records of its caller. A verified actor replaces any that the request states. */
export function requesterOf(
  caller: CallerIdentity,
): Pick<PublishRequest, 'actor' | 'teams' | 'person' | 'verified'> {
  const { teams, verified } = caller;
  const person = personBehind(caller);
  return {
    ...(teams && { teams }),
    ...(person && { person }),
    ...(verified && { verified }),
    ...(verified?.actor && { actor: verified.actor }),
  };
}

/** Whether a name that was recorded earlier is one of the names that the caller's person has today. */
export function isNameOf(caller: CallerIdentity, name: string | undefined): boolean {
  return name !== undefined && (name === personBehind(caller) || (caller.aliases?.includes(name) ?? false));
}

/** Whether the caller's person made the request, under any of their names or tokens. */
export function isOwnRequest(
  caller: CallerIdentity,
  { person, principal }: Pick<Deployment, 'person' | 'principal'>,
): boolean {
  return isNameOf(caller, person) || isNameOf(caller, principal);
}

/**
 * Whether a request's actor is a name by which the caller is shown. The actor may be only the requester's word. To
 * believe it can keep a person out, and lets no one in.
 */
export function isActor(caller: NamedCaller, { actor }: Pick<Deployment, 'actor'>): boolean {
  const name = actor?.trim().toLowerCase();
  if (!name) return false;
  return isNameOf(caller, name) || name === caller.name || name === caller.verified?.actor?.toLowerCase();
}
