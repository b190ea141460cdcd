import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessInfo {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  /** Whether its environment, as it was started, holds the text that was asked about. */
  readonly marked: boolean;
}

/** The processes that can still act: zombies, which a container may never reap, are left out. */
export function listProcesses(marker: string): ProcessInfo[] {
  return process.platform === 'linux' ? listFromProc(marker) : listFromPs(marker);
}

/** Slim container images have no `ps`. */
function listFromProc(marker: string): ProcessInfo[] {
  return readdirSync('/proc').flatMap((entry) => {
    const stat = /^\d+$/.test(entry) ? readProc(entry, 'stat') : '';
    // The name, in brackets, may itself hold spaces and brackets.
    const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!state || state === 'Z' || state === 'X') return [];
    return {
      pid: Number(entry),
      parent: Number(parent),
      group: Number(group),
      marked: readProc(entry, 'environ').includes(marker),
    };
  });
}

function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    // It has just ended, or it is another user's.
    return '';
  }
}

export function listFromPs(marker: string): ProcessInfo[] {
  const showEnvironment = process.platform === 'darwin' ? '-E' : 'e';
  const columns = ['pid', 'ppid', 'pgid', 'state', 'command'].flatMap((column) => ['-o', `${column}=`]);
  const listing = execFileSync('ps', [showEnvironment, '-A', '-ww', ...columns], {
    encoding: 'latin1',
    maxBuffer: Infinity,
  });
  return listing.split('\n').flatMap((line) => {
    const [pid, parent, group, state] = line.trim().split(/\s+/, 4);
    if (!state || state.startsWith('Z')) return [];
    return { pid: Number(pid), parent: Number(parent), group: Number(group), marked: line.includes(marker) };
  });
}
