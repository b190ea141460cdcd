import type { Freeze, FreezeBody, Principal } from '../contract/index.js';
import { type ControlState, freezeOf, unfinishedFreezes } from './control.js';
import type { EventOf } from './events.js';
import { eventOn, type Occasion } from './occasion.js';
import { covers } from './patterns.js';

/* In an incident, anyone who can deploy can stop deploys. A deployer's freezes are its own, under its name. */

export const FREEZES_PER_DEPLOYER = 20;

export type FreezeRefusal =
  'out_of_scope' | 'not_its_own' | 'bad_name' | 'in_the_past' | 'too_many' | 'not_found';

export interface FreezeDecision {
  readonly event?: EventOf<'FreezeSet' | 'FreezeLifted'>;
  readonly answer: Freeze | FreezeRefusal;
}

function isInScope(
  { projects, environments }: Principal,
  freeze: Pick<Freeze, 'project' | 'environment'>,
): boolean {
  return covers(projects, freeze.project) && covers(environments, freeze.environment);
}

function isOwn(principal: Principal, { name, by }: Freeze): boolean {
  return by === principal.name && name.startsWith(`${by}/`);
}

/** A deployer may give the name with its own prefix, as lists show it, or without. */
function storedName({ role, name: owner }: Principal, name: string): string {
  return role === 'admin' || name.startsWith(`${owner}/`) ? name : `${owner}/${name}`;
}

/** Whether the principal may replace or lift the freeze. */
export function mayChangeFreeze(principal: Principal, freeze: Freeze): boolean {
  return principal.role === 'admin'
    ? isInScope(principal, freeze)
    : principal.role === 'deployer' && isOwn(principal, freeze);
}

function whyNot({ role }: Principal): FreezeRefusal {
  return role === 'admin' ? 'out_of_scope' : 'not_its_own';
}

export function setFreeze(
  state: ControlState,
  { principal, name: givenName, body }: { principal: Principal; name: string; body: FreezeBody },
  occasion: Occasion,
): FreezeDecision {
  const {
    reason,
    project,
    environment,
    from = null,
    until = null,
    weekly = null,
    allowRollbacks = false,
  } = body;
  const name = storedName(principal, givenName);
  const unfinished = unfinishedFreezes(state, occasion.now);
  const replaced = unfinished.find((freeze) => freeze.name === name);
  if (!isInScope(principal, body)) return { answer: 'out_of_scope' };
  if (until && Date.parse(until) <= occasion.now) return { answer: 'in_the_past' };
  if (replaced && !mayChangeFreeze(principal, replaced)) return { answer: whyNot(principal) };
  if (principal.role !== 'admin') {
    // A token's name may hold a slash, so with one here the token `a` could take a name that belongs to `a/b`.
    if (!/^[^/]+$/.test(name.slice(principal.name.length + 1))) return { answer: 'bad_name' };
    if (!replaced && unfinished.filter((freeze) => isOwn(principal, freeze)).length >= FREEZES_PER_DEPLOYER)
      return { answer: 'too_many' };
  }
  const data = { name, reason, project, environment, from, until, weekly, allowRollbacks };
  const event = eventOn(occasion, 'FreezeSet', null, data);
  return { event, answer: freezeOf(event) };
}

export function liftFreeze(
  state: ControlState,
  { principal, name: givenName }: { principal: Principal; name: string },
  occasion: Occasion,
): FreezeDecision {
  const unfinished = unfinishedFreezes(state, occasion.now);
  const named = (name: string): Freeze | undefined => unfinished.find((freeze) => freeze.name === name);
  const freeze = named(storedName(principal, givenName)) ?? named(givenName);
  if (!freeze) return { answer: 'not_found' };
  if (!mayChangeFreeze(principal, freeze)) return { answer: whyNot(principal) };
  return { event: eventOn(occasion, 'FreezeLifted', null, { name: freeze.name }), answer: freeze };
}
