import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { CompleteBody, DeploymentRef } from '../../client/index.js';
import type { Credentials } from '../connect.js';
import { supervisorVariable } from './marks.js';
import type { TreeIdentity } from './process-tree.js';

/** All that the guard knows. Times are those of `machineTime`. */
export interface GuardOrders {
  readonly tree: TreeIdentity;
  /** When the lease is about to end. */
  readonly stopBy: number;
  /** Set once the processes have had their signal. */
  readonly graceEndsAt?: number;
  /** What to tell the server if shiplock dies, once the processes have ended. */
  readonly report?: {
    readonly server: Credentials<string>;
    readonly deployment: DeploymentRef;
    readonly body: CompleteBody;
  };
}

/** What it takes to start Node and to reach the server. The guard needs none of the caller's secrets. */
const GUARD_VARIABLES =
  /^(PATH|LD_LIBRARY_PATH|SSL_CERT_\w+|NODE_(EXTRA_CA_CERTS|TLS_\w+|USE_\w+)|\w+_PROXY)$/i;
const RESTART_AFTER_FAILURE_MS = 1000;

/** A `performance.now()` on the machine's monotonic clock, which every process can read. */
export function machineTime(time: number): number {
  // JSON has no Infinity.
  return Math.min(Number(process.hrtime.bigint() / 1_000_000n) + time - performance.now(), Number.MAX_VALUE);
}

/** The handle on a guard process, which it replaces if that ends. */
export class Guard {
  private child: ChildProcess;
  private orders = '';
  private dismissed = false;

  constructor(private readonly treeId: string) {
    this.child = this.spawn();
  }

  static async start(treeId: string): Promise<Guard> {
    const guard = new Guard(treeId);
    await once(guard.child, 'spawn').catch((error: unknown) => {
      guard.dismiss();
      throw error;
    });
    return guard;
  }

  /** The orders go through a pipe, where no other process can read their tokens. */
  brief(orders: GuardOrders): void {
    this.orders = `${JSON.stringify(orders)}\n`;
    this.child.stdin?.write(this.orders);
  }

  dismiss(): void {
    this.dismissed = true;
    this.child.kill('SIGKILL');
  }

  private spawn(): ChildProcess {
    const variables = Object.entries(process.env).filter(([name]) => GUARD_VARIABLES.test(name));
    // A session of its own keeps it out of a kill of shiplock's process group.
    const child = spawn(process.execPath, [fileURLToPath(new URL('guard-process.js', import.meta.url))], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      env: { ...Object.fromEntries(variables), ...supervisorVariable(this.treeId) },
    });
    child.stdin?.on('error', () => undefined).write(this.orders);
    child.on('error', () => undefined);
    return child.on('close', (_, signal) => {
      const replace = (): void => {
        if (!this.dismissed) this.child = this.spawn();
      };
      if (signal) replace();
      else setTimeout(replace, RESTART_AFTER_FAILURE_MS).unref();
    });
  }
}
