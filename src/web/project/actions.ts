import { createContext, use } from 'react';
import type { Deployment, Environment } from '../../client/index.js';

export type Action =
  | { readonly type: 'publish'; readonly environment?: Environment; readonly version?: string }
  | { readonly type: 'rollback' | 'freeze'; readonly environment: Environment }
  | { readonly type: 'cancel'; readonly deployment: Deployment }
  | { readonly type: 'release'; readonly id: string; readonly holder?: Deployment }
  | { readonly type: 'lift'; readonly name: string };

/** An action is fixed as its dialog opens, so a confirmation cannot hit a deployment that came later. */
export const BeginAction = createContext<(action: Action) => void>(() => {});
export const useBeginAction = (): ((action: Action) => void) => use(BeginAction);

/** A publish that found another deployment running. */
export interface Joined {
  readonly deploymentId: string;
  /** The version that was asked for, if the running one is another. */
  readonly leftOut?: string;
}
