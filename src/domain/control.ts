import { Map } from 'immutable';
import type { Freeze, TokenInfo } from '../contract/index.js';
import type { ControlEvent } from './events.js';
import { spanOf } from './freezes.js';

/** The control stream, folded: API tokens and named freezes. */
export interface ControlState {
  readonly tokensByHash: Map<string, TokenInfo>;
  readonly freezes: readonly Freeze[];
}

export const EMPTY_CONTROL: ControlState = { tokensByHash: Map(), freezes: [] };

export function evolveControl(state: ControlState, event: ControlEvent): ControlState {
  switch (event.type) {
    case 'TokenCreated': {
      const token = { ...event.data, createdBy: event.principal, createdAt: event.at };
      return { ...state, tokensByHash: state.tokensByHash.set(event.secrets?.tokenHash ?? '', token) };
    }
    case 'TokenRevoked': {
      const hash = state.tokensByHash.findKey((token) => token.name === event.data.name);
      return { ...state, tokensByHash: state.tokensByHash.delete(hash ?? '') };
    }
    case 'FreezeSet':
    case 'FreezeLifted': {
      // Freezes that are over go too, so that no decision pays for the years of them before.
      const others = unfinishedFreezes(state, Date.parse(event.at)).filter(
        (freeze) => freeze.name !== event.data.name,
      );
      if (event.type === 'FreezeSet') others.push({ ...event.data, by: event.principal, setAt: event.at });
      return { ...state, freezes: others };
    }
  }
}

export function unfinishedFreezes(state: ControlState, now: number): Freeze[] {
  return state.freezes.filter((freeze) => spanOf(freeze, now).until > now);
}

export function findToken(state: ControlState, name: string): TokenInfo | undefined {
  return state.tokensByHash.find((token) => token.name === name);
}
