import type { Command } from 'commander';
import type { Shiplock } from '../../client/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { place } from '../describe.js';
import { CliError, EXIT } from '../exit.js';
import { exitCodeOfEnding, follow } from '../follow.js';
import { environmentOption, withExamples } from '../options.js';

export function define(command: Command): void {
  command
    .description('Follow a deployment until it ends, and exit 0 if it succeeded.')
    .argument('<project>')
    .argument('[id]', 'the deployment; by default the running one, else the next, else the latest')
    .addOption(environmentOption());
  withExamples(command, 'shiplock watch shop -e staging');
  withConnection(command).action(
    async (project: string, named: string | undefined, options: ConnectOptions & { environment: string }) => {
      const shiplock = connect(options);
      const id = named ?? (await likeliestId(shiplock, project, options.environment));
      process.exitCode = exitCodeOfEnding(await follow(shiplock, { project, id }, options));
    },
  );
}

async function likeliestId(shiplock: Shiplock, project: string, environment: string): Promise<string> {
  const { current, queue } = await shiplock.getEnvironment(project, environment);
  const deployment =
    current ?? queue[0] ?? (await shiplock.listDeployments({ project, environment, limit: 1 })).items[0];
  if (!deployment)
    throw new CliError(`${place({ project, environment })} has no deployments.`, EXIT.notFound);
  return deployment.id;
}
