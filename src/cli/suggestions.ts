import type { DeploymentRef, RollbackTarget } from '../client/index.js';
import { shellWord } from './output.js';

export function watchCommand({ project, id }: DeploymentRef): string {
  return `shiplock watch ${shellWord(project)} ${id}`;
}

/** `--to 1.3 or --to 1.2` */
export function rollbackOptions(choices: readonly RollbackTarget[]): string {
  return choices.map(({ id, version }) => `--to ${shellWord(version || id)}`).join(' or ');
}

/** It names its target, so that it does the same if it is pasted after the environment has moved on. */
export function rollbackCommand(
  { project, environment }: { project: string; environment: string },
  target: RollbackTarget,
): string {
  return `shiplock rollback ${shellWord(project)} -e ${shellWord(environment)} ${rollbackOptions([target])}`;
}
