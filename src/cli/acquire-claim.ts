import { type Command, Option } from 'commander';
import { messageOf } from '../client/errors.js';
import {
  type Claim,
  type ClaimResult,
  type GrantedClaim,
  hasCode,
  type HoldOptions,
  type HoldResult,
  ShiplockError,
  type Work,
} from '../client/index.js';
import { tellOfApproval } from './approval-notice.js';
import { BlockerPoller } from './blocker-poller.js';
import { connect } from './connect.js';
import { note, place, STATUS_STYLES, summary } from './describe.js';
import { CliError, complaintOf, EXIT, exitCodeOf, signalExitCode } from './exit.js';
import { lose } from './follow.js';
import { tellOfHold } from './hold-notice.js';
import { LiveLine } from './live-line.js';
import { seconds } from './options.js';
import { tell } from './output.js';
import {
  publishBody,
  type RequestOptions,
  rollbackBody,
  withPublishOptions,
  withRequestOptions,
  withRollbackTarget,
} from './request-options.js';
import { skipOutdated } from './skip-outdated.js';
import type { Interrupts } from './supervise/interrupts.js';
import { WaiterGuard } from './supervise/waiter-guard.js';
import { outlastFreezes } from './wait-for-freeze.js';

export interface ClaimOptions extends RequestOptions {
  readonly rollback?: boolean;
  readonly waitTimeout?: number;
  readonly waitForFreeze?: boolean;
  readonly skipOutdated?: boolean;
}

interface Holder extends Pick<HoldOptions, 'onUpdate' | 'leaveOpen'> {
  readonly work: Work<void>;
}

const EXIT_BY_OUTCOME: Record<HoldResult<void>['outcome'], number> = {
  succeeded: EXIT.ok,
  unreported: EXIT.unreachable,
  timed_out: EXIT.busy,
  superseded: EXIT.outdated,
  cancelled: EXIT.cancelled,
  claim_lost: EXIT.claimLost,
};

/** The request of `run` and `claim`: a publish, or a rollback. */
export function withClaimOptions(command: Command): Command {
  withPublishOptions(withRequestOptions(command)).addOption(
    new Option('--rollback', 'deploy an earlier success again').conflicts([
      'version',
      'from',
      'kind',
      'sequence',
      'counter',
      'debounce',
    ]),
  );
  return withRollbackTarget(command).hook('preAction', () => {
    const options = command.opts<ClaimOptions>();
    for (const name of ['to', 'reason'] as const)
      if (options[name] !== undefined && !options.rollback) throw new CliError(`--${name} needs --rollback.`);
  });
}

export function withWaiting(command: Command): Command {
  return command
    .optionsGroup('Rules:')
    .option(
      '--wait-timeout <duration>',
      'wait at most this long, for a freeze, for approval and in the queue',
      seconds,
    )
    .option('--wait-for-freeze', 'if the environment is frozen, wait for that to end')
    .option(
      '--skip-outdated',
      'exit 0 if a newer pipeline of the same counter is deploying or has just done so',
    )
    .optionsGroup('Options:');
}

export function tellUnreported(error: unknown): void {
  tell(`The outcome was not reported, so the claim lasts until its lease ends. ${messageOf(error)}`, 'red');
}

export function tellLogIncomplete(error: unknown): void {
  tell(`A part of the output is missing from the deployment's log. ${messageOf(error)}`, 'yellow');
}

export function tellEnd(result: HoldResult<void>): void {
  const { deployment } = result;
  if (result.outcome === 'unreported') return tell('The command itself succeeded.');
  if (deployment.endedAt) tell(summary(deployment), STATUS_STYLES[deployment.status]);
  else if ('detail' in result) tell(result.detail, 'red');
}

/** Asks for a claim, waits as the options say, does the holder's work under it, and gives the exit code. */
export async function acquireClaim(
  project: string,
  options: ClaimOptions,
  interrupts: Interrupts,
  holder: Holder,
): Promise<number> {
  const { signal } = interrupts;
  const { leaveOpen } = holder;
  const shiplock = connect(options);
  const request = await (options.rollback ? rollbackBody(options) : publishBody(options));
  const queueLine = new LiveLine(process.stderr);
  const blockerPoller = new BlockerPoller(shiplock);
  const waiterGuard = new WaiterGuard(options);
  let hasToldOfApproval = false;
  let commandExitCode: number | undefined;
  let granted: GrantedClaim | undefined;

  function onUpdate(claim: Claim): void {
    holder.onUpdate?.(claim);
    waiterGuard.onUpdate(claim);
    showWait(claim);
  }

  function showWait(claim: Claim): void {
    const { deployment, queuePosition } = claim;
    if (deployment.status !== 'queued' || claim.signal.aborted) return;
    const awaitsApproval = deployment.waitingFor === 'approval';
    if (awaitsApproval && !hasToldOfApproval) {
      hasToldOfApproval = true;
      queueLine.clear();
      tellOfApproval(shiplock.url, deployment);
    }
    const awaitsLock = deployment.waitingFor === 'lock';
    const blocker = awaitsLock ? blockerPoller.describe(deployment, () => showWait(claim)) : '';
    const position =
      awaitsApproval || awaitsLock || !queuePosition ? '' : `at place ${queuePosition} in the queue, `;
    queueLine.show(
      `shiplock: ${place(deployment)}: ${position}${note(deployment)}${blocker}.`,
      deployment.requestedAt,
    );
  }

  async function work(claim: GrantedClaim): Promise<void> {
    queueLine.clear();
    waiterGuard.dismiss();
    granted = claim;
    try {
      await holder.work(claim);
    } catch (error) {
      if (error instanceof CliError) commandExitCode = error.exitCode;
      throw error;
    }
  }

  const where = { project, environment: options.environment };
  const giveUpAt = performance.now() + (options.waitTimeout ?? Infinity) * 1000;

  function attempt(): Promise<ClaimResult<void>> {
    const waitTimeoutMs = Math.max(Math.round((giveUpAt - performance.now()) / 1000), 0) * 1000;
    const holding = {
      signal,
      waitTimeoutMs,
      leaveOpen,
      onUpdate,
      onUnreported: tellUnreported,
      onLogIncomplete: tellLogIncomplete,
    };
    const call = options.rollback ? 'withRollback' : 'withClaim';
    return shiplock[call](project, options.environment, request, work, holding);
  }

  let result: ClaimResult<void>;
  try {
    result = await (options.waitForFreeze
      ? outlastFreezes(shiplock, attempt, { where, request, giveUpAt, signal, line: queueLine })
      : attempt());
  } catch (error) {
    if (granted) await tellOfHold(shiplock, granted.deployment);
    if (!options.skipOutdated || !hasCode(error, 'outdated')) throw withUnknownOutcome(error);
    queueLine.clear();
    tell(complaintOf(error));
    return await skipOutdated(shiplock, where, request);
  } finally {
    waiterGuard.dismiss();
    blockerPoller.close();
    queueLine.clear();
  }

  if (result.outcome === 'in_progress') return lose(shiplock, result, request, { ...options, signal });
  if (result.outcome === 'unreported' && leaveOpen) return EXIT.ok;
  tellEnd(result);
  if (granted && !('value' in result)) await tellOfHold(shiplock, result.deployment);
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
