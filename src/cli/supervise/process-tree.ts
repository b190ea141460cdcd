import { setTimeout as sleep } from 'node:timers/promises';
import { hasOtherSupervisor, isMarked } from './marks.js';
import { isGroupEmpty, listProcesses, type ProcessInfo, sendSignal, withDescendants } from './processes.js';

/** All that it takes to find a command's processes, from any process. */
export interface TreeIdentity {
  /** What their marks are made from. */
  readonly id: string;
  readonly pid?: number;
  /** Whether the command leads a process group. On a terminal it shares its caller's. */
  readonly leadsGroup?: boolean;
  /** Narrows the tree to the members of a process group, and to some processes with their descendants. */
  readonly only?: { readonly group?: number; readonly roots: readonly number[] };
}

const POLL_MS = 40;

/** A command and all that descends from it. */
export class ProcessTree {
  private known: Set<number>;

  constructor(readonly identity: TreeIdentity) {
    this.known = new Set(identity.pid ? [identity.pid] : []);
  }

  /** A process that was found once stays a member, though it is orphaned and has lost its marks. */
  members(): ProcessInfo[] {
    const { id, pid, leadsGroup, only } = this.identity;
    // Most commands leave nothing behind, and listing every process would take a tenth of a short run.
    if (only?.roots.length === 0 && (only.group === undefined || isGroupEmpty(only.group))) return [];
    const all = listProcesses();
    const roots = all.filter(
      (each) => this.known.has(each.pid) || (leadsGroup && each.group === pid) || isMarked(each, id),
    );
    const members = [...withDescendants(roots, all)];
    this.known = new Set(members.map((member) => member.pid));
    if (!only) return members;
    const named = withDescendants(
      members.filter((member) => only.roots.includes(member.pid)),
      members,
    );
    return members.filter((member) => member.group === only.group || named.has(member));
  }

  /** Leaves out the processes of a `shiplock` inside the command, which signals its own. */
  withoutNested(members: ProcessInfo[]): ProcessInfo[] {
    const nested = withDescendants(
      members.filter((member) => hasOtherSupervisor(member, this.identity.id)),
      members,
    );
    return members.filter((member) => !nested.has(member));
  }

  /** Whether `condition` came true before the `performance.now()` that `deadline` gives. */
  async until(condition: (members: ProcessInfo[]) => boolean, deadline: () => number): Promise<boolean> {
    while (!condition(this.members())) {
      const leftMs = deadline() - performance.now();
      if (leftMs <= 0) return false;
      await sleep(Math.min(leftMs, POLL_MS));
    }
    return true;
  }

  endsBy(deadline: () => number): Promise<boolean> {
    return this.until((members) => members.length === 0, deadline);
  }

  /** Resolves when no member is left. */
  async kill(): Promise<void> {
    for (let members = this.members(); members.length > 0; members = this.members()) {
      for (const { pid } of members) sendSignal(pid, 'SIGKILL');
      await sleep(POLL_MS);
    }
  }
}

export function inMs(ms: number): () => number {
  const time = performance.now() + ms;
  return () => time;
}
