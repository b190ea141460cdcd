import { closeSync, openSync } from 'node:fs';
import { listProcesses } from './processes.js';

/** Shiplock's own process group, if it has a controlling terminal, where `ssh` or `sudo` would ask for a password. */
export function terminalGroup(): number | undefined {
  try {
    closeSync(openSync('/dev/tty', 'r'));
  } catch {
    return undefined;
  }
  return listProcesses().find(({ pid }) => pid === process.pid)?.group;
}
