import type {
  EventData,
  Freeze,
  FreezeBody,
  Principal,
  RotateTokenBody,
  TokenBody,
  TokenInfo,
} from '../contract/index.js';
import type { Recovery } from './conditions.js';
import { type ControlState, EMPTY_CONTROL, evolveControl, freezeOf, unfinishedFreezes } from './control.js';
import type { Decider } from './decider.js';
import { type CommandContext, type ControlEvent, createEvent } from './events.js';
import { isInScope } from './patterns.js';
import { createToken, revokeToken, rotateToken, type TokenRefusal } from './tokens.js';

export const FREEZES_PER_DEPLOYER = 20;
/** As long as a token's name. */
const LONGEST_PREFIX = 128;

interface ControlCommands {
  setFreeze: { command: { by: Principal; name: string; body: FreezeBody }; result: Freeze };
  liftFreeze: { command: { by: Principal; name: string }; result: Freeze };
  createToken: { command: { body: TokenBody; tokenHash: string }; result: TokenInfo };
  rotateToken: { command: { name: string; body: RotateTokenBody; tokenHash: string }; result: TokenInfo };
  revokeToken: { command: { name: string }; result: TokenInfo };
  endRecoveryPause: { command: { body: EventData<'RecoveryPauseEnded'> }; result: Recovery };
}

export type ControlCommandType = keyof ControlCommands;
export type ControlCommand<Types extends ControlCommandType = ControlCommandType> = {
  [Type in Types]: Readonly<{ type: Type } & ControlCommands[Type]['command']>;
}[Types];
export type ControlResult<Type extends ControlCommandType = ControlCommandType> =
  ControlCommands[Type]['result'];

export type ControlRefusal =
  | 'freeze_out_of_scope'
  | 'freeze_of_another'
  | 'freeze_name_has_slash'
  | 'freeze_in_the_past'
  | 'too_many_freezes'
  | 'no_such_freeze'
  | TokenRefusal
  | 'no_recovery';

type Outcome = ControlRefusal | { readonly event?: ControlEvent; readonly result: ControlResult };

/** The rules of API tokens, freezes and a recovery's pause. A refusal is answered by its name. */
export const controlDecider: Decider<
  ControlState,
  ControlCommand,
  ControlEvent,
  ControlResult | ControlRefusal
> = {
  initialState: () => EMPTY_CONTROL,
  evolve: evolveControl,
  decide(state, command, context) {
    const outcome = outcomeOf(state, command, context);
    if (typeof outcome === 'string') return { events: [], state, answer: outcome };
    const events = outcome.event ? [outcome.event] : [];
    return { events, state: events.reduce(evolveControl, state), answer: outcome.result };
  },
};

function outcomeOf(state: ControlState, command: ControlCommand, context: CommandContext): Outcome {
  switch (command.type) {
    case 'setFreeze':
      return setFreeze(state, command, context);
    case 'liftFreeze':
      return liftFreeze(state, command, context);
    case 'createToken':
      return createToken(state, command, context);
    case 'rotateToken':
      return rotateToken(state, command, context);
    case 'revokeToken':
      return revokeToken(state, command, context);
    case 'endRecoveryPause':
      return endRecoveryPause(state, command, context);
  }
}

/** A provider's subject can hold any text, and an admin must be able to name its freeze in order to lift it. */
export function prefixOf({ name }: Pick<Principal, 'name'>): string {
  return `${name.replace(/[^a-z0-9._/@:+-]/g, '_').slice(0, LONGEST_PREFIX)}/`;
}

/** In an incident, anyone who can deploy can stop deploys. A deployer's freezes are its own, under its name. */
function isOwn(principal: Principal, { name, by }: Freeze): boolean {
  return by === principal.name && name.startsWith(prefixOf(principal));
}

/** A deployer may give the name with its own prefix, as lists show it, or without. */
function storedName(by: Principal, name: string): string {
  return by.role === 'admin' || name.startsWith(prefixOf(by)) ? name : prefixOf(by) + name;
}

/** Whether the principal may replace or lift the freeze. */
export function mayChangeFreeze(principal: Principal, freeze: Freeze): boolean {
  // The jobs of one repository are one principal, and a pull request's must not lift what production's has set.
  if (!isInScope(principal, freeze)) return false;
  return principal.role === 'admin' || (principal.role === 'deployer' && isOwn(principal, freeze));
}

function whyNot(by: Principal, freeze: Freeze): ControlRefusal {
  return by.role === 'admin' || isOwn(by, freeze) ? 'freeze_out_of_scope' : 'freeze_of_another';
}

function setFreeze(
  state: ControlState,
  { by, name: givenName, body }: ControlCommand<'setFreeze'>,
  context: CommandContext,
): Outcome {
  const name = storedName(by, givenName);
  const unfinished = unfinishedFreezes(state, context.now);
  const replaced = unfinished.find((freeze) => freeze.name === name);
  if (!isInScope(by, body)) return 'freeze_out_of_scope';
  if (body.until && Date.parse(body.until) <= context.now) return 'freeze_in_the_past';
  if (replaced && !mayChangeFreeze(by, replaced)) return whyNot(by, replaced);
  if (by.role !== 'admin') {
    // A token's name may hold a slash, so with one here the token `a` could take a name that belongs to `a/b`.
    if (!/^[^/]+$/.test(name.slice(prefixOf(by).length))) return 'freeze_name_has_slash';
    if (!replaced && unfinished.filter((freeze) => isOwn(by, freeze)).length >= FREEZES_PER_DEPLOYER)
      return 'too_many_freezes';
  }
  const event = createEvent(context, 'FreezeSet', {
    name,
    from: null,
    until: null,
    weekly: null,
    allowRollbacks: false,
    ...body,
  });
  return { event, result: freezeOf(event) };
}

function liftFreeze(
  state: ControlState,
  { by, name }: ControlCommand<'liftFreeze'>,
  context: CommandContext,
): Outcome {
  const unfinished = unfinishedFreezes(state, context.now);
  const named = (wanted: string): Freeze | undefined => unfinished.find((freeze) => freeze.name === wanted);
  const freeze = named(storedName(by, name)) ?? named(name);
  if (!freeze) return 'no_such_freeze';
  if (!mayChangeFreeze(by, freeze)) return whyNot(by, freeze);
  return { event: createEvent(context, 'FreezeLifted', { name: freeze.name }), result: freeze };
}

function endRecoveryPause(
  { recovery }: ControlState,
  { body }: ControlCommand<'endRecoveryPause'>,
  context: CommandContext,
): Outcome {
  if (!recovery) return 'no_recovery';
  const hasEnded = recovery.pauseEndedFor.some(
    ({ project, environment }) => project === body.project && environment === body.environment,
  );
  return { event: hasEnded ? undefined : createEvent(context, 'RecoveryPauseEnded', body), result: recovery };
}
