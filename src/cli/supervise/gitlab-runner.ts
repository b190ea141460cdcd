// To cancel a job, GitLab's runner lists the container's processes and sends SIGTERM to one at a time, highest pid
// first. It waits 1 to 6 s for each, and kills the container after about 20 s. So the command's current step dies
// before shiplock gets a signal, and the command then seems to fail, or goes on and seems to succeed.
import { inMs, type ProcessTree } from './process-tree.js';
import { ageMs, hasSignal, type ProcessInfo, withDescendants } from './processes.js';
import type { StopPlan } from './stop-tree.js';
import { Witness } from './witness.js';

const WAIT_FOR_EACH_MS = 6000;
/** The runner looks once a second whether a process has ended. */
const NEXT_SIGNAL_WITHIN_MS = 2000;
/** Leaves time to report before the container is killed. */
const STOP_WITHIN_MS = 15_000;
const RENEW_WITNESS_MS = 1000;

export function isGitLabJob(): boolean {
  return Boolean(process.env.GITLAB_CI);
}

/**
 * Notices the runner's cancel through two witnesses. `oldest` was started before the command. The other is kept ahead
 * of the command's lasting processes, so that the time the runner spends on them is not lost.
 */
export class GitLabRunner {
  /** The pid of the witness that the runner signalled first. */
  private reached: number | undefined;
  private readonly newest: Witness;
  private readonly renewing: NodeJS.Timeout;

  constructor(
    private readonly tree: ProcessTree,
    oldest: Witness,
    onCancel: () => void,
  ) {
    this.newest = new Witness(tree.identity.id);
    for (const witness of [oldest, this.newest]) {
      witness.on('signalled', (signal, pid) => {
        if (signal !== 'SIGTERM') return;
        this.reached ??= pid;
        this.dismiss();
        onCancel();
      });
    }
    this.renewing = setInterval(() => {
      // Not for a young process: it may have been started during the cancel, with the witness next on the runner's list.
      const isAhead = ({ pid }: ProcessInfo): boolean =>
        pid > this.newest.pid && ageMs(pid) > NEXT_SIGNAL_WITHIN_MS;
      if (tree.members().some(isAhead)) this.newest.renew();
    }, RENEW_WITNESS_MS);
  }

  /** Once the command has ended: whether the runner made it end. */
  async causedExit(): Promise<boolean> {
    clearInterval(this.renewing);
    const cancelled = (): boolean => this.reached !== undefined;
    // Before it reaches a witness, the runner may be waiting for a process that the command left behind.
    const inTheWay = (member: ProcessInfo): boolean =>
      outlastsSigterm(member) && member.pid > this.newest.pid;
    await this.tree.until((members) => cancelled() || !members.some(inTheWay), inMs(WAIT_FOR_EACH_MS));
    const others = this.tree.members().filter(({ pid }) => pid > this.newest.pid);
    return this.tree.until(cancelled, inMs(NEXT_SIGNAL_WITHIN_MS + 1000 * Math.min(others.length, 4)));
  }

  /** If the runner is cancelling the job: how to stop the command without doubling the runner's signals. */
  plan(usual: StopPlan): StopPlan | undefined {
    const { reached } = this;
    if (reached === undefined) return undefined;
    // One that the runner has passed over, and is too young to have been waited for, was not on its list.
    const onItsList = (member: ProcessInfo): boolean =>
      outlastsSigterm(member) && (member.pid < reached || ageMs(member.pid) > WAIT_FOR_EACH_MS - 1000);
    const listed = this.tree.members().filter(onItsList);
    const passed = listed.filter(({ pid }) => pid > reached).length;
    const containerEnds = inMs(STOP_WITHIN_MS - passed * WAIT_FOR_EACH_MS);
    return {
      signal: 'SIGTERM',
      select(members) {
        const leftToRunner = withDescendants(members.filter(onItsList), members);
        return members.filter((member) => !leftToRunner.has(member));
      },
      graceMs: usual.graceMs + (listed.length - passed) * WAIT_FOR_EACH_MS,
      stopBy: () => Math.min(usual.stopBy(), containerEnds()),
    };
  }

  dismiss(): void {
    clearInterval(this.renewing);
    this.newest.dismiss();
  }
}

function outlastsSigterm({ pid }: ProcessInfo): boolean {
  return hasSignal(pid, 'caught', 'SIGTERM') || hasSignal(pid, 'ignored', 'SIGTERM');
}
