import type { Environment, Freeze } from '../contract/index.js';
import { publicDeployment } from './deployment.js';
import type { EnvironmentState } from './environment.js';
import { activeFreezes } from './freezes.js';

/** An environment as readers see it. */
export function publicEnvironment(
  state: EnvironmentState,
  freezes: readonly Freeze[],
  now: number,
): Environment {
  return {
    project: state.project,
    environment: state.name,
    current: state.holder && publicDeployment(state.holder),
    live: state.live && publicDeployment(state.live),
    liveUncertain: state.liveUncertain,
    queue: state.queue.map(publicDeployment),
    freezes: activeFreezes(state, freezes, now),
  };
}
