import type { Command } from 'commander';
import type { Deployment, DeploymentStatus } from '../../client/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { note, runTime, shortTime, statusCell, who } from '../describe.js';
import { type HistoryOptions, historyQuery, list, withExamples, withHistoryFilters } from '../options.js';
import { type Cell, printList } from '../output.js';

interface Options extends ConnectOptions, HistoryOptions {
  readonly status?: DeploymentStatus[];
}

const COLUMNS: Record<string, (deployment: Deployment) => Cell> = {
  ID: (deployment) => deployment.id,
  REQUESTED: (deployment) => shortTime(deployment.requestedAt),
  PROJECT: (deployment) => deployment.project,
  ENVIRONMENT: (deployment) => deployment.environment,
  VERSION: (deployment) => deployment.version,
  ACTOR: who,
  STATUS: statusCell,
  TOOK: runTime,
  NOTE: (deployment) => note(deployment)?.slice(0, 100) ?? '',
};

export function define(command: Command): void {
  withHistoryFilters(command)
    .description('List deployments, newest first; by default the latest 20.')
    .option('--status <statuses>', 'such as failed,abandoned', list);
  withExamples(
    command,
    'shiplock deployments shop',
    'shiplock deployments --status failed,abandoned --since 7d',
  );
  withConnection(command).action(async (project: string | undefined, options: Options) => {
    const query = { ...historyQuery(project, options, 20), status: options.status };
    const deployments: Deployment[] = [];
    for await (const deployment of connect(options).allDeployments(query)) deployments.push(deployment);
    printList(deployments, options, COLUMNS, 'No deployments.');
  });
}
