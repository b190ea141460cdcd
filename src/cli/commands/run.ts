import { type Command, Option } from 'commander';
import { CliError } from '../exit.js';
import { withExamples } from '../options.js';
import {
  publishBody,
  rollbackBody,
  withPublishOptions,
  withRequestOptions,
  withRollbackTarget,
} from '../request-options.js';
import { runCommand, type RunOptions, withRunOptions } from '../run-command.js';

export function define(command: Command): void {
  command
    .description('Claim an environment, run a command while holding it, and report how it went.')
    .usage('<project> [options] -- <command...>')
    .argument('<project>')
    .argument('[command...]');
  withRunOptions(withPublishOptions(withRequestOptions(command)))
    .option(
      '-f, --follow',
      'if it is busy, watch that deployment, and exit 0 if it was the same version and succeeded',
    )
    .addOption(
      new Option('--rollback', 'deploy an earlier success again').conflicts([
        'version',
        'kind',
        'sequence',
        'counter',
        'debounce',
      ]),
    );
  withRollbackTarget(command);
  withExamples(
    command,
    'shiplock run shop -- ./deploy.sh',
    'shiplock run shop -e staging --on-conflict latest --sequence 412 -- make deploy',
    'shiplock run shop --kind task --on-conflict queue --wait-timeout 10m -- ./migrate.sh',
    'shiplock run shop --wait-for-freeze --wait-timeout 2h -- ./deploy.sh',
    'shiplock run shop --rollback -- ./deploy.sh',
  );
  command.action(
    async (project: string, commandLine: string[], options: RunOptions & { rollback?: boolean }) => {
      for (const name of ['to', 'reason'] as const)
        if (options[name] !== undefined && !options.rollback)
          throw new CliError(`--${name} needs --rollback.`);
      process.exitCode = options.rollback
        ? await runCommand('withRollback', project, await rollbackBody(options), commandLine, options)
        : await runCommand('withClaim', project, await publishBody(options), commandLine, options);
    },
  );
}
