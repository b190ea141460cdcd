import type { DeploymentRef, Environment, RollbackTarget } from '../client/index.js';
import { describeBlocker, type LockBlocker } from '../wording/index.js';
import { shellWord } from './output.js';

export function watchCommand({ project, id }: DeploymentRef): string {
  return `shiplock watch ${shellWord(project)} ${id}`;
}

export function reviewCommand(verb: 'approve' | 'decline', { project, id }: DeploymentRef): string {
  return `shiplock ${verb} ${shellWord(project)} ${id}`;
}

export function releaseCommand({ project, id }: DeploymentRef): string {
  return `shiplock force-release ${shellWord(project)} ${id} --reason TEXT`;
}

function endPauseCommand(project: string, environment: string): string {
  return `shiplock end-pause -p ${shellWord(project)} -e ${shellWord(environment)} --reason TEXT`;
}

/** Who has a lock, with the command that frees it if waiting may not. */
export function blockerWithWayOut(blocker: LockBlocker): string {
  const { status, project, environment, deploymentId: id } = blocker.entry;
  const text = describeBlocker(blocker);
  if (status === 'kept' && project && id) return `${text} (${releaseCommand({ project, id })})`;
  return status === 'recovery' && project && environment
    ? `${text} (or ${endPauseCommand(project, environment)})`
    : text;
}

/** `--to 1.3 or --to 1.2` */
export function rollbackOptions(choices: readonly RollbackTarget[]): string {
  return choices.map(({ id, version }) => `--to ${shellWord(version || id)}`).join(' or ');
}

/** Whether `publish` and `rollback` would have anyone to run them. Other orchestrators do not announce themselves. */
export function hasOrchestrator({ workers, live }: Environment): boolean {
  return workers === 'ready' || workers === 'busy' || live?.runBy === 'orchestrator';
}

/** It names its target, so that it does the same if it is pasted after the environment has moved on. */
export function rollbackCommand(state: Environment, target: RollbackTarget): string {
  const words = `${shellWord(state.project)} -e ${shellWord(state.environment)} ${rollbackOptions([target])}`;
  return hasOrchestrator(state)
    ? `shiplock rollback ${words}`
    : `shiplock run ${words} --rollback -- YOUR_DEPLOY_COMMAND`;
}

/** What would refuse a rollback, and the command that ends each. */
export function stepsBeforeRollback({ project, environment, freezes }: Environment): string[] {
  return freezes
    .filter(({ allowRollbacks }) => !allowRollbacks)
    .map(({ name, deploymentId, recovery }) => {
      if (recovery) return `first wait for the pause to end, or: ${endPauseCommand(project, environment)}`;
      if (deploymentId)
        return `first check the target, then: ${releaseCommand({ project, id: deploymentId })}`;
      return `first set the freeze ${name} again with --allow-rollbacks, or have an admin add --override REASON`;
    });
}
