// Tools such as Terraform take a second signal as "quit without saving". A wrapper may forward the signal that it
// gets (npm) or not (a shell), and nothing tells which in advance. So the processes are suspended, and are then
// signalled and resumed one generation at a time. What a wrapper forwards waits in its suspended child, where the
// system merges it with the same signal from here.
import { STOP_SIGNALS } from './interrupts.js';
import { inMs, type ProcessTree } from './process-tree.js';
import { hasSignal, type ProcessInfo, sendSignal, withDescendants } from './processes.js';

export type Selection = (members: ProcessInfo[]) => ProcessInfo[];

const SUSPEND_WITHIN_MS = 300;
/** How long an idle wrapper is given to forward its signal. */
const FORWARD_WITHIN_MS = 400;
const ALL_WITHIN_MS = 2000;
const SHELL = /^(a|ba|da|k|z)?sh$/;

/** Sees to it that each selected member gets one signal, from here or from its parent. */
export async function signalOnce(
  tree: ProcessTree,
  signal: NodeJS.Signals,
  select: Selection,
  killAt: () => number,
  onSuspended?: () => void,
): Promise<void> {
  const giveUpAt = performance.now() + Math.min(ALL_WITHIN_MS, (killAt() - performance.now()) / 2);
  const suspended = await suspend(tree, select, giveUpAt);
  onSuspended?.();
  const jobs = withDescendants(
    suspended.filter((member) => leadsJob(member, suspended)),
    suspended,
  );
  // When the parent of a process group ends while a member is suspended, the system sends the whole group SIGHUP.
  await resumeInOrder(tree, [...jobs], signal, giveUpAt);
  const others = suspended.filter((member) => !jobs.has(member));
  await resumeInOrder(tree, others, signal, giveUpAt);
}

/** Looks again until all stand still, since one may have started another meanwhile. */
async function suspend(tree: ProcessTree, select: Selection, giveUpAt: number): Promise<ProcessInfo[]> {
  const suspended = new Map<number, ProcessInfo>();
  const deadline = inMs(Math.min(SUSPEND_WITHIN_MS, giveUpAt - performance.now()));
  await tree.until((members) => {
    const selected = select(members).filter(({ pid }) => sendSignal(pid, 'SIGSTOP'));
    for (const member of selected) suspended.set(member.pid, member);
    return selected.every(isSuspended);
  }, deadline);
  return [...suspended.values()];
}

async function resumeInOrder(
  tree: ProcessTree,
  suspended: ProcessInfo[],
  signal: NodeJS.Signals,
  giveUpAt: number,
): Promise<void> {
  for (let waiting = suspended; waiting.length > 0;) {
    const pids = new Set(waiting.map(({ pid }) => pid));
    const generation = waiting.filter(({ parent }) => !pids.has(parent));
    waiting = waiting.filter(({ parent }) => pids.has(parent));
    const members = tree.members();
    for (const member of generation) {
      if (!wasSignalled(member, members)) sendSignal(member.pid, signalFor(member, signal));
      sendSignal(member.pid, 'SIGCONT');
    }
    const children = waiting.filter(({ parent }) => generation.some(({ pid }) => pid === parent));
    const idleAt = performance.now() + FORWARD_WITHIN_MS;
    await tree.until(
      (now) =>
        children.every((child) => {
          const parent = now.find(({ pid }) => pid === child.parent);
          return !parent || wasSignalled(child, now) || (parent.state === 'S' && performance.now() > idleAt);
        }),
      () => giveUpAt,
    );
  }
}

/** `timeout` resumes what it signals, so then the signal is not pending. */
function wasSignalled(member: ProcessInfo, members: ProcessInfo[]): boolean {
  const current = members.find(({ pid }) => pid === member.pid);
  if (!current || (isSuspended(member) && !isSuspended(current))) return true;
  return STOP_SIGNALS.some((signal) => hasSignal(member.pid, 'pending', signal));
}

function signalFor({ pid, environment }: ProcessInfo, signal: NodeJS.Signals): NodeJS.Signals {
  // Terraform's providers outlast SIGINT, so that it can record what they were creating. SIGTERM would end them.
  if (environment.includes('TF_PLUGIN_MAGIC_COOKIE=') && hasSignal(pid, 'caught', 'SIGINT')) return 'SIGINT';
  // A shell's background jobs ignore SIGINT, and `nohup` ignores SIGHUP.
  return hasSignal(pid, 'ignored', signal) ? 'SIGTERM' : signal;
}

/** Whether it has a process group of its own, below a parent that may end without waiting for it. */
function leadsJob({ pid, parent, group, name }: ProcessInfo, members: ProcessInfo[]): boolean {
  if (pid !== group) return false;
  const parentName = members.find((member) => member.pid === parent)?.name;
  return parentName !== undefined && (name === 'timeout' || SHELL.test(parentName));
}

export function isSuspended({ state }: ProcessInfo): boolean {
  return state.toUpperCase() === 'T';
}
