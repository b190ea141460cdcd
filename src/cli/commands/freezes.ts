import type { Command } from 'commander';
import type { FreezeState } from '../../client/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { freezePeriod } from '../describe.js';
import { type Cell, printList } from '../output.js';

const COLUMNS: Record<string, (freeze: FreezeState) => Cell> = {
  NAME: (freeze) => freeze.name,
  STATE: (freeze) => (freeze.active ? { text: 'active', style: 'blue' } : 'scheduled'),
  PROJECT: (freeze) => freeze.project,
  ENVIRONMENT: (freeze) => freeze.environment,
  BY: (freeze) => freeze.by,
  'WHEN AND WHY': (freeze) => `${freezePeriod(freeze)}: ${freeze.reason}`,
};

export function define(command: Command): void {
  withConnection(command).action(async (options: ConnectOptions) => {
    printList(await connect(options).listFreezes(), options, COLUMNS, 'No freezes.');
  });
}
