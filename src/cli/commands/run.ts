import { type Command, Option } from 'commander';
import { withClaimOptions } from '../acquire-claim.js';
import { CliError } from '../exit.js';
import { withExamples } from '../options.js';
import { runCommand, type RunOptions, withRunOptions } from '../run-command.js';

/** The other options make a request, which `shiplock claim` has made already. */
const STEP_OPTIONS = ['environment', 'grace', 'leaveRunning', 'log', 'url', 'header', 'retryFor'];

export function define(command: Command): void {
  command
    .description('Claim an environment, run a command while holding it, and report how it went.')
    .usage('<project> [options] -- <command...>')
    .argument('[project]')
    .argument('[command...]');
  withRunOptions(withClaimOptions(command)).option(
    '-f, --follow',
    'if it is busy, watch that deployment, and exit 0 if it was the same version and succeeded',
  );
  const names = command.options.map((option) => option.attributeName());
  command.addOption(
    new Option('--claim <handle>', 'work under the claim of `shiplock claim`, and leave it open').conflicts(
      names.filter((name) => !STEP_OPTIONS.includes(name)),
    ),
  );
  withExamples(
    command,
    'shiplock run shop -- ./deploy.sh',
    'shiplock run shop --log -- ./deploy.sh',
    'shiplock run shop -e staging --on-conflict latest --sequence 412 -- make deploy',
    'shiplock run shop --kind task --on-conflict queue --wait-timeout 10m -- ./migrate.sh',
    'shiplock run shop --wait-for-freeze --wait-timeout 2h -- ./deploy.sh',
    'shiplock run shop --rollback -- ./deploy.sh',
    'shiplock run --claim "$handle" -- ./smoke-test.sh',
  );
  command.action(
    async (project: string | undefined, commandLine: string[], options: RunOptions & { claim?: string }) => {
      if (options.claim !== undefined) process.exitCode = await step(command, options.claim, options);
      else if (project === undefined) throw new CliError("missing required argument 'project'");
      else process.exitCode = await runCommand(project, commandLine, options);
    },
  );
}

/** The handle names the project and the environment. If the caller does too, they must agree. */
async function step(command: Command, handle: string, options: RunOptions): Promise<number> {
  const commandLine = [...command.args];
  const wordsAfterDashes = process.argv.length - process.argv.indexOf('--') - 1;
  const project = commandLine.length > wordsAfterDashes ? commandLine.shift() : undefined;
  const environment = command.getOptionValueSource('environment') === 'cli' ? options.environment : undefined;
  const { runStep } = await import('../run-step.js');
  return runStep(handle, { project, environment }, commandLine, options);
}
