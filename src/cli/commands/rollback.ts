import type { Command } from 'commander';
import { handOver, type HandOverOptions, withHandOverOptions } from '../hand-over.js';
import { withExamples } from '../options.js';
import { rollbackBody, withRequestOptions } from '../request-options.js';

export function define(command: Command): void {
  command
    .description(
      'Ask an orchestrator to deploy an earlier success again, ahead of the queue. To run it yourself, use `run --rollback`.',
    )
    .argument('<project>')
    .option('--to <id>', 'a succeeded deployment; by default the success before live');
  withHandOverOptions(withRequestOptions(command));
  withExamples(command, 'shiplock rollback shop --follow', 'shiplock run shop --rollback -- ./deploy.sh');
  command.action(async (project: string, options: HandOverOptions) => {
    process.exitCode = await handOver('rollback', project, await rollbackBody(options), options);
  });
}
