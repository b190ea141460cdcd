import type { Command } from 'commander';
import type { Environment, EnvironmentsQuery } from '../../client/index.js';
import { who } from '../../wording/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { note, statusCell, what } from '../describe.js';
import { CliError } from '../exit.js';
import { listAll } from '../list-all.js';
import { pastTime, withExamples } from '../options.js';
import { type Cell, printJson, printList } from '../output.js';
import { printEnvironment } from '../print-environment.js';

interface Options extends ConnectOptions {
  readonly environment?: string;
  readonly at?: string;
  readonly busy?: boolean;
  readonly all?: boolean;
}

export function define(command: Command): void {
  command
    .description('Show one environment in full, or with no project or a pattern, a table of many.')
    .argument('[project]', 'a name, or a pattern with *')
    .option('-e, --environment <name>', 'a name or a pattern; for one project, production by default')
    .option('--at <time>', 'as it was at an ISO 8601 time, or a time ago such as 2h', pastTime)
    .option('--busy', 'list only those with a holder, a waiter or a hold')
    .option('--all', 'list destroyed environments too');
  withExamples(
    command,
    'shiplock status',
    'shiplock status shop -e staging',
    "shiplock status shop -e '*'",
    'shiplock status shop --at 2h',
  );
  withConnection(command).action(async (project: string | undefined, options: Options) => {
    const { environment, at, busy, all } = options;
    const shiplock = connect(options);
    if (project !== undefined && !busy && !all && !`${project}${environment}`.includes('*')) {
      const state = await shiplock.getEnvironment(project, environment ?? 'production', { at });
      return options.json ? printJson(state) : printEnvironment(shiplock, state, at);
    }
    if (at) throw new CliError('--at needs one project and one environment.');
    const query: EnvironmentsQuery = { project, environment, busy, destroyed: all ? undefined : false };
    await printList(
      listAll((page) => shiplock.listEnvironments(page), query),
      options,
      COLUMNS,
      all || busy ? 'No environments.' : 'No environments. Add --all to list destroyed ones too.',
    );
  });
}

const COLUMNS: Record<string, (state: Environment) => Cell> = {
  PROJECT: (state) => state.project,
  ENVIRONMENT: (state) => state.environment,
  LIVE: ({ live, liveUncertain, destroyed }) =>
    `${live?.version ?? live?.id ?? (destroyed ? 'destroyed' : '-')}${liveUncertain ? ' (uncertain)' : ''}`,
  STATE: ({ current, freezes, queue }) => {
    if (current) return statusCell(current);
    if (freezes.length > 0) return { text: 'frozen', style: 'blue' };
    if (queue.length === 0) return 'free';
    const needsApproval = queue.every(({ waitingFor }) => waitingFor === 'approval');
    return needsApproval ? { text: 'needs approval', style: 'yellow' } : 'waiting';
  },
  WAITING: (state) => state.queue.length,
  DEPLOYING: ({ current }) =>
    current && `${what(current)} by ${who(current)}${current.startedAt ? '' : `, ${note(current)}`}`,
};
