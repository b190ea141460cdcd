import type { Command } from 'commander';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { place, what } from '../describe.js';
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
      const deployment = await connect(options).forceRelease({ project, id }, { reason: options.reason });
      printResult({ deployment }, options, `${place(deployment)} is no longer held by ${what(deployment)}.`);
    },
  );
}
