import { type ChildProcess, spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { STOP_SIGNALS } from './interrupts.js';
import { supervisorVariable } from './marks.js';
import { hasSignal, type ProcessInfo } from './processes.js';

const WITNESS_WAIT_MS = 150;
/** An older signal is not part of the same cancel. */
const RECENT_MS = 10_000;

/**
 * An idle process that tells a signal sent to shiplock alone from one that the command got as well: Ctrl-C reaches
 * the whole process group, and a service manager or a CI runner signals every process. The witness dies only of those.
 */
export class Witness extends EventEmitter<{ signalled: [signal: NodeJS.Signals, pid: number] }> {
  private child: ChildProcess;
  private last: { signal: NodeJS.Signals; at: number } | undefined;
  private dismissed = false;

  /** With `group`, which is shiplock's own, it joins that process group. */
  constructor(
    private readonly treeId: string,
    private readonly group?: number,
  ) {
    super();
    this.child = this.spawn();
  }

  get pid(): number {
    return this.child.pid ?? 0;
  }

  /** Gives a test for the processes that the signal which shiplock has just got did not reach, or that ignore it. */
  async missedBySignal(): Promise<(member: ProcessInfo) => boolean> {
    await sleep(WITNESS_WAIT_MS);
    const { last, group } = this;
    if (!last || performance.now() - last.at > RECENT_MS) return () => true;
    return (member) =>
      (group !== undefined && member.group !== group) || hasSignal(member.pid, 'ignored', last.signal);
  }

  /** Replaces the process with a new one, which has a higher pid. */
  renew(): void {
    this.child.kill('SIGKILL');
    this.child = this.spawn();
  }

  dismiss(): void {
    this.dismissed = true;
    this.child.kill('SIGKILL');
  }

  private spawn(): ChildProcess {
    const child = spawn('cat', {
      detached: this.group === undefined,
      stdio: ['pipe', 'ignore', 'ignore'],
      env: { PATH: process.env.PATH, ...supervisorVariable(this.treeId) },
    });
    child.on('error', () => undefined);
    return child.on('exit', (_, signal) => {
      if (this.dismissed || !signal) return;
      if (child === this.child) this.child = this.spawn();
      if (!STOP_SIGNALS.includes(signal)) return;
      this.last = { signal, at: performance.now() };
      this.emit('signalled', signal, child.pid!);
    });
  }
}
