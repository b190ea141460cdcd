// What a command's processes inherit, so that they can be found after their parents have ended.
import { randomBytes } from 'node:crypto';
import which from 'which';
import { type ProcessInfo, readProc, sendSignal } from './processes.js';

/** A command has one such variable for each `run` or `worker` around it. Its value is that one's progress URL. */
export const TREE_VARIABLE_PREFIX = 'SHIPLOCK_TREE_';
/** Names the innermost of those trees. */
const SUPERVISOR_VARIABLE = 'SHIPLOCK_SUPERVISOR';

export function newTreeId(): string {
  return randomBytes(12).toString('hex');
}

export function treeVariables(treeId: string, progressUrl: string): NodeJS.ProcessEnv {
  return { [TREE_VARIABLE_PREFIX + treeId]: progressUrl, ...supervisorVariable(treeId) };
}

export function supervisorVariable(treeId: string): NodeJS.ProcessEnv {
  return { [SUPERVISOR_VARIABLE]: treeId };
}

/**
 * A process can lose its variables, as with `env -i` or a new title, but it keeps its resource limits. Linux does not
 * enforce the limit on resident memory, so a huge value of it is a mark with no other effect. The program that sets
 * it then becomes the command.
 */
export function withMarkingLimit(treeId: string, commandLine: readonly string[]): readonly string[] {
  if (residentLimits(process.pid).hard !== 'unlimited') return commandLine;
  const bytes = markingLimit(treeId);
  const prlimit = which.sync('prlimit', { nothrow: true });
  if (prlimit) return [prlimit, `--rss=${bytes}:`, '--', ...commandLine];
  // Second choice, since dash drops variables whose names it cannot use. The systems that have dash have prlimit.
  const shell = which.sync('sh', { nothrow: true });
  return shell ? [shell, '-c', `ulimit -S -m ${bytes / 1024}; exec "$@"`, 'sh', ...commandLine] : commandLine;
}

export function isMarked({ pid, environment }: ProcessInfo, treeId: string): boolean {
  if (environment.includes(TREE_VARIABLE_PREFIX + treeId)) return true;
  // Another user's daemon cannot be stopped, and would be waited for without end.
  return residentLimits(pid).soft === String(markingLimit(treeId)) && sendSignal(pid, 0);
}

export function hasOtherSupervisor({ environment }: ProcessInfo, treeId: string): boolean {
  const assignment = `${SUPERVISOR_VARIABLE}=`;
  return environment.includes(assignment) && !environment.includes(assignment + treeId);
}

function markingLimit(treeId: string): number {
  return 2 ** 50 + 1024 * parseInt(treeId.slice(0, 10), 16);
}

function residentLimits(pid: number): { soft?: string; hard?: string } {
  const [, soft, hard] = /^Max resident set +(\S+) +(\S+)/m.exec(readProc(pid, 'limits')) ?? [];
  return { soft, hard };
}
