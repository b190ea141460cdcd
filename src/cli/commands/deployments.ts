import { type Command, Option } from 'commander';
import type { Deployment, DeploymentsQuery, DeploymentStatus, Kind } from '../../client/index.js';
import { who } from '../../wording/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { writeCsv } from '../csv.js';
import { DEPLOYMENT_HEADING, deploymentCells } from '../deployment-rows.js';
import { note, runTime, shortTime, statusCell } from '../describe.js';
import { listAll } from '../list-all.js';
import {
  type HistoryOptions,
  historyQuery,
  KINDS,
  list,
  withExamples,
  withHistoryFilters,
} from '../options.js';
import { type Cell, printList } from '../output.js';

interface Options extends ConnectOptions, HistoryOptions {
  readonly status?: DeploymentStatus[];
  readonly kind?: Kind;
  readonly version?: string;
  readonly format?: 'csv';
}

const COLUMNS: Record<string, (deployment: Deployment) => Cell> = {
  ID: (deployment) => deployment.id,
  REQUESTED: (deployment) => shortTime(deployment.requestedAt),
  PROJECT: (deployment) => deployment.project,
  ENVIRONMENT: (deployment) => deployment.environment,
  KIND: (deployment) => (deployment.rollbackTo ? 'rollback' : deployment.kind),
  VERSION: (deployment) => deployment.version,
  ACTOR: (deployment) => (deployment.actor ? who(deployment) : `(token ${deployment.principal})`),
  STATUS: statusCell,
  TOOK: runTime,
  NOTE: (deployment) => note(deployment)?.slice(0, 100) ?? '',
};

export function define(command: Command): void {
  withHistoryFilters(command)
    .description('List deployments, newest first; by default the latest 20.')
    .option('--status <statuses>', 'such as failed,abandoned', list)
    .addOption(new Option('--kind <kind>', 'only this kind; a rollback is a deploy').choices(KINDS))
    .option('--version <version>', 'only this version')
    .addOption(
      new Option('--format <format>', 'export every match, oldest first').choices(['csv']).conflicts('json'),
    );
  withExamples(
    command,
    'shiplock deployments shop',
    'shiplock deployments --status failed,abandoned --since 7d',
    'shiplock deployments -e production --since 90d --format csv > changes.csv',
  );
  withConnection(command).action(async (project: string | undefined, options: Options) => {
    const { status, kind, version, format } = options;
    const shiplock = connect(options);
    const found = listAll((page: DeploymentsQuery) => shiplock.listDeployments(page), {
      ...historyQuery(project, options, format ? undefined : 20),
      status,
      kind,
      version,
      order: format ? 'asc' : 'desc',
    });
    if (format) return writeCsv(DEPLOYMENT_HEADING, found, deploymentCells);
    await printList(found, options, COLUMNS, 'No deployments.');
  });
}
