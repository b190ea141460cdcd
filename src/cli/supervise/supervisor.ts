import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import which from 'which';
import { type Claim, ClaimStopped, LIMITS } from '../../client/index.js';
import { onAbort } from '../../client/timing.js';
import { messageOf } from '../../client/errors.js';
import type { Capture, CaptureSettings } from '../capture/capture-output.js';
import { type ConnectOptions, guardCredentials } from '../connect.js';
import { CliError, EXIT } from '../exit.js';
import { seconds } from '../options.js';
import type { EnclosingClaim, JoinAnswer, JoinRequest } from './enclosing-claim.js';
import { Guard } from './guard.js';
import { newTreeId, supervisorVariable, treeVariables } from './marks.js';
import { serveProgress } from './progress-server.js';
import { type CommandSettings, type SupervisedClaim, SupervisedCommand } from './supervised-command.js';
import { deploymentVariables } from './variables.js';

export type SupervisorOptions = Pick<CommandSettings, 'grace' | 'leaveRunning'> & { readonly log?: boolean };

type Settings = ConnectOptions &
  SupervisorOptions &
  Omit<CommandSettings, 'commandLine' | 'output' | 'report'>;

/** The default grace leaves time to release the claim within the 10 s that CI runners allow. */
export function withSupervision(command: Command): Command {
  return command
    .optionsGroup('The command:')
    .addOption(
      new Option('--grace <duration>', 'how long it has to stop before it is killed')
        .argParser(seconds)
        .default(7, '7s'),
    )
    .option('--leave-running', 'when it ends by itself, do not stop what it left in the background')
    .option('--log', 'keep its output on the server, with secrets masked, for `shiplock logs`')
    .optionsGroup('Options:');
}

/** Runs one command line under claims, and sees to it that none of its processes outlives its claim. */
export class Supervisor {
  private readonly commands = new Map<SupervisedClaim, SupervisedCommand>();

  /** Refuses a command that cannot run, before anything is claimed for it. */
  constructor(
    private readonly commandLine: readonly string[],
    private readonly settings: Settings,
  ) {
    const [file] = commandLine;
    const dashes = process.argv.indexOf('--');
    // Without `--`, options meant for the command would be taken for shiplock's own.
    if (!file || dashes < 0 || process.argv.length - dashes - 1 !== commandLine.length) {
      throw new CliError('Give the command after --, as in: shiplock run shop -- ./deploy.sh');
    }
    if (process.platform === 'win32')
      throw new CliError('Running a command needs Linux or macOS; on Windows use WSL.');
    if (which.sync(file, { nothrow: true })) return;
    if (file.includes('/') && existsSync(file))
      throw new CliError(`${file} is not executable.`, EXIT.notExecutable);
    throw new CliError(`Command not found: ${file}`, EXIT.commandNotFound);
  }

  /** To be called whenever a claim changes, so that its guard knows the new deadline. */
  readonly onUpdate = (claim: Claim): void => this.commands.get(claim)?.briefGuard();

  /** Settles when the command and its processes have ended. A failure is a `CliError` with the command's exit code. */
  async run(claim: Claim, { endsClaim = true } = {}): Promise<void> {
    const server = guardCredentials(this.settings);
    const { project, id, holdOnAbandon } = claim.deployment;
    const report: CommandSettings['report'] = (outcome) => {
      // Whoever asks for a hold wants a person to look at a deploy whose holder vanished.
      if (holdOnAbandon && outcome.outcome !== 'succeeded') return undefined;
      const url = claim.url?.slice(0, LIMITS.urlLength);
      return { server, deployment: { project, id }, body: { claimToken: claim.claimToken, url, ...outcome } };
    };
    const progress = await serveProgress(claim, (request) => this.join(claim, server.url, request));
    const secrets = [claim.claimToken, progress.url, server.token, ...Object.values(server.headers)];
    const logging = this.settings.log ? { log: (text: string) => claim.log(text), secrets } : undefined;
    try {
      await this.supervise(claim, progress.url, endsClaim ? report : undefined, logging);
    } finally {
      progress.close();
    }
  }

  /** As `run`, under the claim of a shiplock around this one, which stops this one when it must. */
  async runUnder({ deployment, progressUrl }: EnclosingClaim): Promise<void> {
    const { signal } = this.settings.interrupts;
    const stopping = new AbortController();
    onAbort(signal, () => stopping.abort(new ClaimStopped('interrupted', messageOf(signal.reason))));
    let endedByItself = false;
    const keepOutcome = (): void => void (endedByItself = true);
    await this.supervise({ deployment, signal: stopping.signal, stopBy: Infinity, keepOutcome }, progressUrl);
    if (!endedByItself) signal.throwIfAborted();
  }

  private async supervise(
    claim: SupervisedClaim,
    progressUrl: string,
    report?: CommandSettings['report'],
    logging?: Pick<CaptureSettings, 'log' | 'secrets'>,
  ): Promise<void> {
    const treeId = newTreeId();
    const variables = {
      ...this.settings.variables,
      ...deploymentVariables(claim.deployment),
      ...treeVariables(treeId, progressUrl),
      SHIPLOCK_PROGRESS_URL: progressUrl,
    };
    const guard = await Guard.start(treeId);
    let capture: Capture | undefined;
    try {
      if (logging) {
        const { captureOutput } = await import('../capture/capture-output.js');
        const interrupt = this.settings.interrupts.signal;
        capture = await captureOutput({ ...logging, variables: supervisorVariable(treeId), interrupt });
      }
      if (claim.signal.aborted) return;
      const settings = {
        ...this.settings,
        commandLine: this.commandLine,
        variables,
        output: capture?.output,
        report,
      };
      const command = new SupervisedCommand(treeId, claim, guard, settings);
      this.commands.set(claim, command);
      await command.run();
    } finally {
      await capture?.close();
      this.commands.delete(claim);
      guard.dismiss();
    }
  }

  private join(claim: Claim, serverUrl: string, request: JoinRequest): JoinAnswer | undefined {
    const { deployment, signal } = claim;
    if (request.project !== deployment.project || request.environment !== deployment.environment)
      return undefined;
    if (!this.commands.get(claim)?.admit(request.pid)) return undefined;
    // A claim that is being cancelled holds until the command has cleaned up.
    const stopped = signal.reason as ClaimStopped | undefined;
    const lost =
      deployment.endedAt !== null || stopped?.why === 'claim_lost' || stopped?.why === 'lease_expiring';
    return { serverUrl, deployment, lost: lost ? stopped?.message : undefined };
  }
}
