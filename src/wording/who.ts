import type { AuditItem, VerifiedIdentity } from '../contract/index.js';
import { quoted } from './text.js';

export interface Attribution {
  readonly actor?: string | null | undefined;
  /** The principal that named the actor. Another system's log has none. */
  readonly principal?: string | null | undefined;
  readonly verified?: Pick<VerifiedIdentity, 'provider' | 'actor'> | undefined;
}

/** Only a single word goes without quotes, so a name can never pass for the words that follow it. */
function asName(name: string): string {
  if (/^[\w@.+:/[\]-]+$/.test(name)) return name;
  return quoted(name.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').replace(/\p{Quotation_Mark}/gu, "'"));
}

/**
 * Who acted: `ana (verified by github)`, `ana via token ci` if that is only the token's word, or `ci` with no actor.
 * Everything that shows an actor uses this. `mark` wraps each name, for example in markup.
 */
export function who(
  { actor, principal, verified }: Attribution,
  mark = (name: string): string => name,
): string {
  const show = (name: string): string => mark(asName(name));
  if (verified?.actor) return `${show(verified.actor)} (verified by ${verified.provider})`;
  if (!actor || actor === principal) return principal ? show(principal) : '';
  return principal ? `${show(actor)} via token ${show(principal)}` : show(actor);
}

/** An item's actor need not come from its principal: a worker or the server can act on another's deployment. */
export function attributionOf({ actor, principal, actorPrincipal, actorVerifiedBy }: AuditItem): Attribution {
  const verified = actor && actorVerifiedBy ? { provider: actorVerifiedBy, actor } : undefined;
  return { actor, principal: actorPrincipal ?? principal, verified };
}
