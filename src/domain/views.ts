import type { Deployment, Environment } from '../contract/index.js';
import type { Conditions } from './conditions.js';
import { type DeploymentState, publicDeployment } from './deployment.js';
import type { EnvironmentState } from './environment.js';
import { activeFreezes } from './freezes.js';
import { doubtAfterRecovery } from './recovery.js';
import { defaultTarget } from './rollback.js';
import { withReasonForWaiting } from './waiting.js';

/** An environment as readers see it. */
export function publicEnvironment(state: EnvironmentState, conditions: Conditions): Environment {
  const shown = (deployment: DeploymentState): Deployment =>
    publicDeployment(withReasonForWaiting(deployment, state, conditions));
  const doubt = doubtAfterRecovery(state, conditions.recovery);
  const { target, choices } = defaultTarget(state, conditions);
  return {
    project: state.project,
    environment: state.name,
    current: state.holder && shown(state.holder),
    live: state.live && shown(state.live),
    liveUncertain: state.liveUncertain ?? doubt,
    liveUncertainBecause: state.liveUncertainBecause ?? (doubt ? 'recovery' : null),
    destroyed: state.destroyed,
    rollbackTarget: target,
    rollbackChoices: [...choices],
    workers: conditions.workersFor?.(state) ?? null,
    queue: state.queue.map(shown),
    freezes: activeFreezes(state, conditions),
  };
}
