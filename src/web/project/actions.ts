import { createContext, use } from 'react';
import type { ActiveFreeze, Deployment, Environment, Freeze } from '../../client/index.js';
import type { ReviewAction } from '../approvals/request.js';

export type Action =
  | ReviewAction
  | { readonly type: 'promote'; readonly source: Deployment; readonly target: Environment }
  | { readonly type: 'publish'; readonly environment?: Environment; readonly version?: string }
  | { readonly type: 'rollback' | 'freeze' | 'end-pause'; readonly environment: Environment }
  | { readonly type: 'cancel'; readonly deployment: Deployment }
  | {
      readonly type: 'release';
      readonly id: string;
      readonly holder?: Deployment;
      readonly hold?: ActiveFreeze;
    }
  | { readonly type: 'erase' }
  | { readonly type: 'lift'; readonly freeze: Freeze };

/** An action is fixed as its dialog opens, so a confirmation cannot hit a deployment that came later. */
export const BeginAction = createContext<(action: Action) => void>(() => {});
export const useBeginAction = (): ((action: Action) => void) => use(BeginAction);

/** A publish that found another deployment in its way. */
export interface Joined {
  readonly deploymentId: string;
  /** The server's word on whether that deployment puts the requested version live. */
  readonly sameVersion: boolean;
  readonly version?: string;
}
