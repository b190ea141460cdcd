import type { Command } from 'commander';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { place, summary } from '../describe.js';
import { CliError, EXIT } from '../exit.js';
import { environmentOption, withExamples } from '../options.js';
import { printResult } from '../output.js';

interface Options extends ConnectOptions {
  readonly environment: string;
  readonly reason: string;
}

export function define(command: Command): void {
  command
    .argument('<project>')
    .argument('[id]', 'the deployment; by default, the one that holds the environment')
    .addOption(environmentOption())
    .option('--reason <text>', 'why, for its holder and the audit log', 'Cancelled from the command line.');
  withExamples(command, 'shiplock cancel shop -e staging --reason "wrong branch"');
  withConnection(command).action(async (project: string, named: string | undefined, options: Options) => {
    const { environment, reason } = options;
    const shiplock = connect(options);
    const id = named ?? (await shiplock.getEnvironment(project, environment)).current?.id;
    if (id === undefined)
      throw new CliError(`Nothing is running in ${place({ project, environment })}.`, EXIT.notFound);
    const deployment = await shiplock.cancel({ project, id }, { reason });
    printResult({ deployment }, options, summary(deployment));
  });
}
