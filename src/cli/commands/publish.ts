import type { Command } from 'commander';
import { handOver, type HandOverOptions, withHandOverOptions } from '../hand-over.js';
import { withExamples } from '../options.js';
import { publishBody, withPublishOptions, withRequestOptions } from '../request-options.js';

export function define(command: Command): void {
  command
    .description('Ask for a deployment that a worker or another orchestrator runs.')
    .argument('<project>');
  withHandOverOptions(withPublishOptions(withRequestOptions(command)));
  withExamples(
    command,
    'shiplock publish shop --version 1.4.2 --follow',
    'shiplock publish shop -e preview --on-conflict latest --debounce 10s',
  );
  command.action(async (project: string, options: HandOverOptions) => {
    process.exitCode = await handOver('publish', project, await publishBody(options), options);
  });
}
