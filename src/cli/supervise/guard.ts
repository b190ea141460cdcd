import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { TreeIdentity } from './process-tree.js';

export interface GuardOrders {
  readonly tree: TreeIdentity;
  /** On the machine's monotonic clock, which both processes read. */
  readonly killAtMs: number;
}

/** The handle on a guard process. */
export class Guard {
  private constructor(private readonly child: ChildProcess) {}

  static async start(): Promise<Guard> {
    const script = fileURLToPath(new URL('guard-process.js', import.meta.url));
    // A session of its own keeps it out of a kill of shiplock's process group. It needs none of the caller's secrets.
    const child = spawn(process.execPath, [script], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      env: { PATH: process.env.PATH, LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
    });
    await once(child, 'spawn');
    child.stdin.on('error', () => undefined);
    return new Guard(child);
  }

  /** `killAt` is a `performance.now()`. */
  watch(tree: TreeIdentity, killAt: number): void {
    const killAtMs = Number(process.hrtime.bigint() / 1_000_000n) + killAt - performance.now();
    this.child.stdin?.write(`${JSON.stringify({ tree, killAtMs } satisfies GuardOrders)}\n`);
  }

  dismiss(): void {
    this.child.kill('SIGKILL');
  }
}
