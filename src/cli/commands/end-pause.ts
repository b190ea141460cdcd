import type { Command } from 'commander';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { place } from '../describe.js';
import { CliError, EXIT } from '../exit.js';
import { withExamples } from '../options.js';
import { printResult } from '../output.js';

const HELP = `
First make sure that no deploy from before the recovery is still at work there. Shiplock cannot know of one.`;

interface Options extends ConnectOptions {
  readonly reason: string;
  readonly project: string;
  readonly environment: string;
}

export function define(command: Command): void {
  command
    .addHelpText('after', HELP)
    .requiredOption('--reason <text>', 'why it is safe, for the audit log')
    .option('-p, --project <pattern>', 'a name, or a pattern with *', '*')
    .option('-e, --environment <pattern>', 'a name, or a pattern with *', '*');
  withExamples(command, 'shiplock end-pause -p shop -e production --reason "no pipeline is running"');
  withConnection(command).action(async (options: Options) => {
    const { reason, project, environment } = options;
    const shiplock = connect(options);
    const isEverywhere = project === '*' && environment === '*';
    // The server takes any name, since the pause also covers environments that it has never heard of.
    if (
      !isEverywhere &&
      (await shiplock.listEnvironments({ project, environment, limit: 1 })).items.length === 0
    ) {
      throw new CliError(
        `No pause was ended: this token sees no environment that matches ${place(options)}. ` +
          'If the name is right, ask for the deploy first. Its refusal makes the environment known.',
        EXIT.notFound,
      );
    }
    const recovery = await shiplock.endRecoveryPause({ project, environment, reason });
    const where = isEverywhere ? 'everywhere' : `for ${place(options)}`;
    printResult({ recovery }, options, `The recovery's pause has ended ${where}.`);
  });
}
