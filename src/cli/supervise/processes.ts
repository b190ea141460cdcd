import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';

export interface ProcessInfo {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly name: string;
  /** As `ps` shows it: R is running, S sleeping, T suspended. */
  readonly state: string;
  /** The text of its variables as it was started, unless it has overwritten them or is another user's. */
  readonly environment: string;
}

const HAS_PROC = process.platform === 'linux';
const MS_PER_CLOCK_TICK = 10;

/** The processes that can still act: zombies, which a container may never reap, are left out. */
export function listProcesses(): ProcessInfo[] {
  return HAS_PROC ? listFromProc() : listFromPs();
}

/** Slim container images have no `ps`. */
function listFromProc(): ProcessInfo[] {
  return readdirSync('/proc').flatMap((entry) => {
    const pid = Number(entry);
    if (!pid) return [];
    const { name, fields } = readStat(pid);
    const [state, parent, group] = fields;
    if (!state || state === 'Z' || state === 'X') return [];
    const environment = readProc(pid, 'environ');
    return { pid, parent: Number(parent), group: Number(group), name, state, environment };
  });
}

export function listFromPs(): ProcessInfo[] {
  const showEnvironment = process.platform === 'darwin' ? '-E' : 'e';
  const columns = ['pid', 'ppid', 'pgid', 'state', 'ucomm', 'command'].flatMap((name) => ['-o', `${name}=`]);
  const listing = execFileSync('ps', [showEnvironment, '-A', '-ww', ...columns], {
    encoding: 'latin1',
    maxBuffer: Infinity,
  });
  return listing.split('\n').flatMap((line) => {
    const [pid, parent, group, [state] = '', name = ''] = line.trim().split(/\s+/, 5);
    if (!state || state === 'Z') return [];
    return { pid: Number(pid), parent: Number(parent), group: Number(group), name, state, environment: line };
  });
}

/** Empty if the process has just ended, if it is another user's, or if the system has no /proc. */
export function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

function readStat(pid: number): { name: string; fields: string[] } {
  const stat = readProc(pid, 'stat');
  // The name, in brackets, may itself hold spaces and brackets.
  const nameEnd = stat.lastIndexOf(')');
  return { name: stat.slice(stat.indexOf('(') + 1, nameEnd), fields: stat.slice(nameEnd + 2).split(' ') };
}

/** NaN where the system does not say. */
export function ageMs(pid: number): number {
  const startTick = (of: number): number => Number(readStat(of).fields[19]);
  return process.uptime() * 1000 - (startTick(pid) - startTick(process.pid)) * MS_PER_CLOCK_TICK;
}

const SIGNAL_SETS = { pending: 'ShdPnd', ignored: 'SigIgn', caught: 'SigCgt' } as const;

/** False where the system does not say. */
export function hasSignal(pid: number, set: keyof typeof SIGNAL_SETS, signal: NodeJS.Signals): boolean {
  const [, mask = '0'] =
    new RegExp(`^${SIGNAL_SETS[set]}:\\s*(\\w+)`, 'm').exec(readProc(pid, 'status')) ?? [];
  return ((BigInt(`0x${mask}`) >> BigInt(constants.signals[signal] - 1)) & 1n) === 1n;
}

/** False if the process has just ended, or if it is another user's and can only be waited for. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

export function isGroupEmpty(group: number): boolean {
  try {
    return !process.kill(-group, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** `roots`, and those of `processes` that descend from them. */
export function withDescendants(
  roots: readonly ProcessInfo[],
  processes: readonly ProcessInfo[],
): Set<ProcessInfo> {
  const found = new Set(roots);
  // A set visits what is added while it is walked, so this reaches every generation.
  for (const member of found) for (const each of processes) if (each.parent === member.pid) found.add(each);
  return found;
}
