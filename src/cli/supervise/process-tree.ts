import { setTimeout as sleep } from 'node:timers/promises';
import { listProcesses, type ProcessInfo } from './processes.js';

/** All that it takes to find a command's processes, from any process. */
export interface TreeIdentity {
  /** The name of a variable in the command's environment. It finds those whose parent has ended. */
  readonly marker: string;
  readonly pid?: number;
  /** Whether the command leads a process group. On a terminal it shares its caller's. */
  readonly leadsGroup?: boolean;
}

const POLL_MS = 40;

/** A command and all that descends from it. */
export class ProcessTree {
  private known: Set<number>;

  /** `only` narrows the tree, such as to leave out daemons. */
  constructor(
    private readonly identity: TreeIdentity,
    private readonly only: (member: ProcessInfo) => boolean = () => true,
  ) {
    this.known = new Set(identity.pid ? [identity.pid] : []);
  }

  /** A process that was found once stays a member, though it is orphaned and has cleared its environment. */
  members(): ProcessInfo[] {
    const { marker, pid, leadsGroup } = this.identity;
    const all = listProcesses(marker);
    const found = new Set(
      all.filter((each) => each.marked || this.known.has(each.pid) || (leadsGroup && each.group === pid)),
    );
    // A set visits what is added while it is walked, so this reaches every generation.
    for (const member of found) for (const each of all) if (each.parent === member.pid) found.add(each);
    this.known = new Set([...found].map((member) => member.pid));
    return [...found].filter(this.only);
  }

  signal(signal: NodeJS.Signals, members = this.members()): void {
    for (const { pid } of members) {
      try {
        process.kill(pid, signal);
      } catch {
        // It has just ended, or it is another user's and can only be waited for.
      }
    }
  }

  async endsWithin(ms: number): Promise<boolean> {
    const giveUpAt = performance.now() + ms;
    while (this.members().length > 0) {
      if (performance.now() > giveUpAt) return false;
      await sleep(POLL_MS);
    }
    return true;
  }

  /** Resolves when no member is left. From the `performance.now()` that `killAt` gives, they are killed. */
  async ended(killAt: () => number): Promise<void> {
    for (let members = this.members(); members.length > 0; members = this.members()) {
      const leftMs = killAt() - performance.now();
      if (leftMs <= 0) this.signal('SIGKILL', members);
      await sleep(leftMs > 0 ? Math.min(leftMs, POLL_MS) : POLL_MS);
    }
  }
}
