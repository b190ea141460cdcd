import { Map } from 'immutable';
import type { Freeze } from '../contract/index.js';
import { type Recovery } from './conditions.js';
import type { ControlEvent, EventOf } from './events.js';
import { spanOf } from './freezes.js';
import { evolvePolicies, NO_POLICIES, type PolicySet } from './policies/policy-set.js';
import { evolveRecovery } from './recovery.js';
import { evolveTokens, type Tokens } from './tokens.js';

/** A freeze that looks over may only seem so, while the clock is ahead. So the latest of them are kept. */
const FINISHED_FREEZES_KEPT = 200;

/** The control stream, folded: API tokens, named freezes, policies and the latest recovery. */
export interface ControlState {
  readonly tokensByHash: Tokens;
  readonly freezes: readonly Freeze[];
  readonly policies: PolicySet;
  readonly recovery: Recovery | null;
}

export const EMPTY_CONTROL: ControlState = {
  tokensByHash: Map(),
  freezes: [],
  policies: NO_POLICIES,
  recovery: null,
};

export function evolveControl(state: ControlState, event: ControlEvent): ControlState {
  switch (event.type) {
    case 'TokenCreated':
    case 'TokenRotated':
    case 'TokenRevoked':
      return { ...state, tokensByHash: evolveTokens(state.tokensByHash, event) };
    case 'FreezeSet':
    case 'FreezeLifted':
      return { ...state, freezes: evolveFreezes(state.freezes, event) };
    case 'PolicySet':
    case 'PolicyRemoved':
      return { ...state, policies: evolvePolicies(state.policies, event) };
    case 'RecoveryStarted':
    case 'RecoveryPauseExtended':
    case 'RecoveryPauseEnded':
      return { ...state, recovery: evolveRecovery(state.recovery, event) };
  }
}

export function freezeOf({
  data,
  principal,
  at,
}: Pick<EventOf<'FreezeSet'>, 'data' | 'principal' | 'at'>): Freeze {
  return { ...data, allowRollbacks: data.allowRollbacks ?? false, by: principal, setAt: at };
}

export function evolveFreezes(
  freezes: readonly Freeze[],
  event: EventOf<'FreezeSet' | 'FreezeLifted'>,
): Freeze[] {
  const longOver = new Set(
    freezes
      .filter(({ until }) => until !== null && until <= event.at)
      .sort((left, right) => Date.parse(right.until ?? '') - Date.parse(left.until ?? ''))
      .slice(FINISHED_FREEZES_KEPT),
  );
  const others = freezes.filter((freeze) => freeze.name !== event.data.name && !longOver.has(freeze));
  return event.type === 'FreezeSet' ? [...others, freezeOf(event)] : others;
}

export function unfinishedFreezes(state: ControlState, now: number): Freeze[] {
  return state.freezes.filter((freeze) => spanOf(freeze, now).until > now);
}
