import type { Command } from 'commander';
import { handOver, type HandOverOptions, withHandOverOptions } from '../hand-over.js';
import { withExamples } from '../options.js';
import { rollbackBody, withRequestOptions, withRollbackTarget } from '../request-options.js';

export function define(command: Command): void {
  command
    .description(
      'Ask an orchestrator to deploy an earlier success again, ahead of the queue. To run it yourself, use `run --rollback`.',
    )
    .argument('<project>');
  withHandOverOptions(withRequestOptions(withRollbackTarget(command)));
  withExamples(
    command,
    'shiplock rollback shop --follow --reason "checkout is down"',
    'shiplock rollback shop --to 1.4.1',
    'shiplock run shop --rollback -- ./deploy.sh',
  );
  command.action(async (project: string, options: HandOverOptions) => {
    process.exitCode = await handOver('rollback', project, await rollbackBody(options), options);
  });
}
