import type { Command } from 'commander';
import type { PublishBody } from '../client/index.js';
import { tellOfApproval } from './approval-notice.js';
import { connect, withConnection } from './connect.js';
import { place, summary, what } from './describe.js';
import { CliError, EXIT } from './exit.js';
import { exitCodeOfEnding, follow, lose } from './follow.js';
import { seconds } from './options.js';
import { print, printJson, tell } from './output.js';
import type { RequestOptions } from './request-options.js';
import { watchCommand } from './suggestions.js';
import { findEnclosingClaim } from './supervise/enclosing-claim.js';

export interface HandOverOptions extends RequestOptions {
  readonly startTimeout?: number;
  readonly idempotencyKey?: string;
}

export function withHandOverOptions(command: Command): Command {
  command
    .option('-f, --follow', 'watch it, or the deployment in its way, and exit with the result')
    .option('--idempotency-key <key>', 'a repeat with this key gets the same deployment')
    .optionsGroup('Rules:')
    .option('--start-timeout <duration>', 'how long an orchestrator has to start it', seconds)
    .optionsGroup('Options:');
  return withConnection(command, { patient: true });
}

/** Asks for a deployment that an orchestrator is to run, and gives the exit code. */
export async function handOver(
  call: 'publish' | 'rollback',
  project: string,
  request: PublishBody,
  options: HandOverOptions,
): Promise<number> {
  const { environment, startTimeout, idempotencyKey, json } = options;
  await refuseAgainstEnclosingClaim(call, project, options);
  const shiplock = connect(options);
  const body = { ...request, runBy: 'orchestrator', startTimeoutSeconds: startTimeout } as const;
  const result = await shiplock[call](project, environment, body, { idempotencyKey });
  if (json && !options.follow) printJson(result);
  if (result.inProgress)
    return lose(shiplock, result, request, { ...options, rollback: call === 'rollback' });

  const { deployment, queuePosition } = result;
  if (deployment.waitingFor === 'approval') tellOfApproval(shiplock.url, deployment);
  if (deployment.workers === 'none') {
    const run = call === 'rollback' ? 'shiplock run --rollback' : 'shiplock run';
    tell(
      `No worker is connected. Unless another orchestrator takes this, start \`shiplock worker\`, or cancel it and use \`${run}\`.`,
      'yellow',
    );
  }
  if (options.follow) return exitCodeOfEnding(await follow(shiplock, deployment, options));
  if (!json) {
    print(summary(deployment) + (queuePosition ? ` (place ${queuePosition})` : ''));
    if (!deployment.endedAt) print(`Follow it with: ${watchCommand(deployment)}`, 'dim');
  }
  return deployment.endedAt ? exitCodeOfEnding(deployment) : EXIT.ok;
}

/** A deploy command must not wait for its own deployment to end, or replace it. It may undo it with a rollback. */
async function refuseAgainstEnclosingClaim(
  call: 'publish' | 'rollback',
  project: string,
  options: HandOverOptions,
): Promise<void> {
  const replaces = call === 'publish' && options.onConflict === 'cancel';
  if (!options.follow && !replaces) return;
  const enclosing = await findEnclosingClaim(project, options.environment, options);
  if (!enclosing) return;
  const { deployment } = enclosing;
  const problem = replaces
    ? '--on-conflict cancel would stop that. Use --on-conflict queue, without --follow'
    : '--follow would wait for ever. Leave it out and use --on-conflict queue';
  throw new CliError(
    `This command is part of ${what(deployment)}, which holds ${place(deployment)}, so ${problem}. Nothing was requested.`,
  );
}
