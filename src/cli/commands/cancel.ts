import type { Command } from 'commander';
import type { Shiplock } from '../../client/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { cameTooLate, outcome, place, summary } from '../describe.js';
import { CliError, EXIT } from '../exit.js';
import { environmentOption, withExamples } from '../options.js';
import { print, printResult } from '../output.js';
import { watchCommand } from '../suggestions.js';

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
    const shiplock = connect(options);
    const id = named ?? (await holderId(shiplock, project, options.environment));
    const { tooLate, ...deployment } = await shiplock.cancel({ project, id }, { reason: options.reason });
    printResult({ deployment, tooLate }, options, tooLate ? cameTooLate(deployment) : summary(deployment));
    if (tooLate && deployment.status === 'succeeded') process.exitCode = EXIT.failed;
    if (!deployment.endedAt && !options.json)
      print(`It may still finish before it stops. Follow it with: ${watchCommand(deployment)}`, 'dim');
  });
}

async function holderId(shiplock: Shiplock, project: string, environment: string): Promise<string> {
  const { current, queue } = await shiplock.getEnvironment(project, environment);
  if (current) return current.id;
  const latest = queue[0] ?? (await shiplock.listDeployments({ project, environment, limit: 1 })).items[0];
  const context = latest ? ` The ${queue[0] ? 'next' : 'latest'} is ${latest.id}: ${outcome(latest)}` : '';
  throw new CliError(`Nothing is running in ${place({ project, environment })}.${context}`, EXIT.notFound);
}
