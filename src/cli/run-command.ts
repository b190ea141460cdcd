import type { Command } from 'commander';
import { messageOf } from '../client/errors.js';
import {
  type Claim,
  type ClaimResult,
  hasCode,
  type HoldResult,
  type PublishBody,
  ShiplockError,
} from '../client/index.js';
import { connect, withConnection } from './connect.js';
import { note, place, STATUS_STYLES, summary, what } from './describe.js';
import { CliError, complaintOf, EXIT, exitCodeOf, signalExitCode } from './exit.js';
import { lose } from './follow.js';
import { LiveLine } from './live-line.js';
import { seconds } from './options.js';
import { tell } from './output.js';
import type { RequestOptions } from './request-options.js';
import { runNested } from './run-nested.js';
import { skipOutdated } from './skip-outdated.js';
import { findEnclosingClaim } from './supervise/enclosing-claim.js';
import { Interrupts } from './supervise/interrupts.js';
import { Supervisor, type SupervisorOptions, withSupervision } from './supervise/supervisor.js';
import { withoutServerSecrets } from './supervise/variables.js';
import { outlastFreezes } from './wait-for-freeze.js';

export interface RunOptions extends RequestOptions, SupervisorOptions {
  readonly waitTimeout?: number;
  readonly waitForFreeze?: boolean;
  readonly skipOutdated?: boolean;
}

const EXIT_BY_OUTCOME: Record<HoldResult<void>['outcome'], number> = {
  succeeded: EXIT.ok,
  unreported: EXIT.unreachable,
  timed_out: EXIT.busy,
  superseded: EXIT.outdated,
  cancelled: EXIT.cancelled,
  claim_lost: EXIT.claimLost,
};

export function withRunOptions(command: Command): Command {
  command
    .optionsGroup('Rules:')
    .option('--wait-timeout <duration>', 'wait at most this long, for a freeze and in the queue', seconds)
    .option('--wait-for-freeze', 'if the environment is frozen, wait for that to end')
    .option(
      '--skip-outdated',
      'exit 0 if a newer pipeline of the same counter is deploying or has just done so',
    );
  return withConnection(withSupervision(command), { patient: true, json: false });
}

export function tellStart({ deployment }: Claim): void {
  const id = deployment.version ? `id ${deployment.id}, ` : '';
  tell(`${place(deployment)}: running ${what(deployment)} (${id}fence ${deployment.fence}).`, 'dim');
}

export function tellUnreported(error: unknown): void {
  tell(`The outcome was not reported, so the claim lasts until its lease ends. ${messageOf(error)}`, 'red');
}

export function tellEnd(result: HoldResult<void>): void {
  const { deployment } = result;
  if (result.outcome === 'unreported') return tell('The command itself succeeded.');
  if (deployment.endedAt) tell(summary(deployment), STATUS_STYLES[deployment.status]);
  else if ('detail' in result) tell(result.detail, 'red');
}

/** Runs a command under a claim of this process's own, and gives the exit code. */
export async function runCommand(
  call: 'withClaim' | 'withRollback',
  project: string,
  request: PublishBody,
  commandLine: string[],
  options: RunOptions,
): Promise<number> {
  const interrupts = new Interrupts();
  const { signal } = interrupts;
  const supervisor = new Supervisor(commandLine, {
    ...options,
    interrupts,
    variables: withoutServerSecrets(process.env),
    interactive: true,
  });
  const enclosing = await findEnclosingClaim(project, options.environment, options);
  if (enclosing) return runNested(supervisor, enclosing, options);

  const shiplock = connect(options);
  const queueLine = new LiveLine(process.stderr);
  let commandExitCode: number | undefined;

  function onUpdate(claim: Claim): void {
    supervisor.onUpdate(claim);
    const { deployment, queuePosition } = claim;
    if (deployment.status !== 'queued' || claim.signal.aborted) return;
    queueLine.show(
      `shiplock: ${place(deployment)}: at place ${queuePosition} in the queue, ${note(deployment)}.`,
      deployment.requestedAt,
    );
  }

  async function work(claim: Claim): Promise<void> {
    queueLine.clear();
    tellStart(claim);
    await supervisor.run(claim).catch((error: unknown) => {
      if (error instanceof CliError) commandExitCode = error.exitCode;
      throw error;
    });
  }

  const where = { project, environment: options.environment };
  const giveUpAt = performance.now() + (options.waitTimeout ?? Infinity) * 1000;

  function attempt(): Promise<ClaimResult<void>> {
    const waitTimeoutMs = Math.max(Math.round((giveUpAt - performance.now()) / 1000), 0) * 1000;
    const holding = { signal, waitTimeoutMs, onUpdate, onUnreported: tellUnreported };
    return shiplock[call](project, options.environment, request, work, holding);
  }

  let result: ClaimResult<void>;
  try {
    result = await (options.waitForFreeze
      ? outlastFreezes(shiplock, attempt, { where, request, giveUpAt, signal, line: queueLine })
      : attempt());
  } catch (error) {
    if (!options.skipOutdated || !hasCode(error, 'outdated')) throw withUnknownOutcome(error);
    queueLine.clear();
    tell(complaintOf(error));
    return await skipOutdated(shiplock, where, request);
  } finally {
    queueLine.clear();
  }

  if (result.outcome === 'in_progress') return lose(shiplock, result, request, { ...options, signal });
  tellEnd(result);
  if (result.outcome === 'cancelled' && interrupts.received)
    return commandExitCode ?? signalExitCode(interrupts.received);
  if (result.outcome === 'superseded' && options.skipOutdated) return skipOutdated(shiplock, where, request);
  return EXIT_BY_OUTCOME[result.outcome];
}

function withUnknownOutcome(error: unknown): unknown {
  if (!(error instanceof ShiplockError) || !error.outcomeUnknown) return error;
  return new CliError(
    `${error.message} The command was not run. If the request was recorded, its claim ends with its lease.`,
    exitCodeOf(error),
  );
}
