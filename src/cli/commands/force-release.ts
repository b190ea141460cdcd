import type { Command } from 'commander';
import { hasCode } from '../../client/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { cameTooLate, place, what } from '../describe.js';
import { CliError, exitCodeOf } from '../exit.js';
import { withExamples } from '../options.js';
import { printResult } from '../output.js';

export function define(command: Command): void {
  command
    .description(
      'End a claim or a hold now, without waiting for its holder. Prefer `cancel` while it is alive.',
    )
    .argument('<project>')
    .argument('<id>', 'the deployment, as `status` shows it, so that its successor cannot be hit')
    .requiredOption('--reason <text>', 'why, for the audit log');
  withExamples(command, 'shiplock force-release shop ID --reason "the runner was deleted"');
  withConnection(command).action(
    async (project: string, id: string, options: ConnectOptions & { reason: string }) => {
      const { tooLate, ...deployment } = await connect(options)
        .forceRelease({ project, id }, { reason: options.reason })
        .catch(sayIfTooLate);
      const released = `${place(deployment)} is no longer held by ${what(deployment)}.`;
      printResult({ deployment, tooLate }, options, tooLate ? cameTooLate(deployment) : released);
    },
  );
}

/** The server refuses to release a deployment that its own holder has ended. */
function sayIfTooLate(error: unknown): never {
  const ended = hasCode(error, 'claim_lost') && error.problem?.deployment;
  throw ended ? new CliError(cameTooLate(ended), exitCodeOf(error)) : error;
}
