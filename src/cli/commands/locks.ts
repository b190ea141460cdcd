import type { Command } from 'commander';
import type { Lock, LockEntry } from '../../client/index.js';
import { LOCK_STATES } from '../../wording/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { ago, place, shortTime } from '../describe.js';
import { type Cell, printList, type Style } from '../output.js';

/** A holder or a waiter of a lock, or with neither, a lock that is free. */
type Row = Pick<Lock, 'name'> & Partial<LockEntry>;

const STYLES: Record<LockEntry['status'], Style> = {
  holding: 'cyan',
  kept: 'red',
  recovery: 'blue',
  waiting: 'yellow',
};

const COLUMNS: Record<string, (row: Row) => Cell> = {
  LOCK: ({ name }) => name,
  STATE: ({ status, until }) =>
    status
      ? { text: LOCK_STATES[status] + (until ? ` until ${shortTime(until)}` : ''), style: STYLES[status] }
      : 'free',
  MODE: ({ mode }) => mode ?? null,
  WHERE: ({ status, project, environment = null }) =>
    project ? place({ project, environment }) : status ? 'outside your scope' : null,
  VERSION: ({ version }) => version ?? null,
  BY: ({ by }) => by ?? null,
  SINCE: ({ since }) => (since ? ago(since) : null),
  DEPLOYMENT: ({ deploymentId }) => deploymentId ?? null,
};

const NONE = 'No locks. A policy names them.';

function rowsOf({ name, holders, waiters }: Lock): Row[] {
  const entries = [...holders, ...waiters];
  return entries.length > 0 ? entries.map((entry) => ({ name, ...entry })) : [{ name }];
}

export function define(command: Command): void {
  withConnection(command).action(async (options: ConnectOptions) => {
    const locks = await connect(options).listLocks();
    await printList<Row>(options.json ? locks : locks.flatMap(rowsOf), options, COLUMNS, NONE);
  });
}
