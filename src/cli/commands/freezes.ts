import type { Command } from 'commander';
import type { FreezeState } from '../../client/index.js';
import { longestPause } from '../../wording/recovery.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { freezePeriod } from '../describe.js';
import { type Cell, printList, tell } from '../output.js';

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
    const shiplock = connect(options);
    const [freezes, environments] = await Promise.all([shiplock.listFreezes(), shiplock.listEnvironments()]);
    await printList(freezes, options, COLUMNS, 'No freezes. For holds and pauses, run: shiplock status');
    const pause = longestPause(environments.items);
    if (pause) tell(`A recovery has paused deploys until ${pause.until}. ${pause.reason}`, 'yellow');
  });
}
