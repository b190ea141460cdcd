import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Whether there is a controlling terminal, where `ssh` or `sudo` would ask for a password. */
export function hasTerminal(): boolean {
  try {
    closeSync(openSync('/dev/tty', 'r'));
    return true;
  } catch {
    return false;
  }
}

const WITNESS_WAIT_MS = 150;

/**
 * Tells Ctrl-C, which reaches the whole process group, from a signal sent to shiplock alone: an idle process in the
 * group dies only of the first. Passing on a signal that the command already has would be a second one, and tools
 * such as Terraform take that as "quit without cleaning up".
 */
export class GroupWitness {
  private child = GroupWitness.spawn();
  private dismissed = false;

  private static spawn(): ChildProcess {
    return spawn('cat', { stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => undefined);
  }

  async sawSignal(): Promise<boolean> {
    await sleep(WITNESS_WAIT_MS);
    if (this.child.signalCode === null) return false;
    if (!this.dismissed) this.child = GroupWitness.spawn();
    return true;
  }

  dismiss(): void {
    this.dismissed = true;
    this.child.kill('SIGKILL');
  }
}
