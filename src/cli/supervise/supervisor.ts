import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import which from 'which';
import type { Claim, ClaimStopped } from '../../client/index.js';
import { aborted } from '../../client/timing.js';
import { CliError, EXIT, signalExitCode } from '../exit.js';
import { seconds } from '../options.js';
import { tell } from '../output.js';
import { Guard } from './guard.js';
import type { Interrupts } from './interrupts.js';
import { ProcessTree, type TreeIdentity } from './process-tree.js';
import { listProcesses } from './processes.js';
import { serveProgress } from './progress-server.js';
import { GroupWitness, hasTerminal } from './terminal.js';
import { deploymentVariables } from './variables.js';

export interface SupervisorOptions {
  readonly grace: number;
  readonly leaveRunning?: boolean;
}

interface Settings extends SupervisorOptions {
  readonly interrupts: Interrupts;
  readonly variables: NodeJS.ProcessEnv;
  /** Whether the command gets standard input and the terminal. */
  readonly interactive: boolean;
}

/** Time for a `tee` to flush, or for a daemon to detach. */
const LEFTOVER_PATIENCE_MS = 1000;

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
    .optionsGroup('Options:');
}

/** Runs one command line under claims, and sees to it that none of its processes outlives its claim. */
export class Supervisor {
  private readonly renewals = new Map<Claim, () => void>();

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
  readonly onUpdate = (claim: Claim): void => this.renewals.get(claim)?.();

  /** Settles when the command and its processes have ended. A failure is a `CliError` with the command's exit code. */
  readonly run = async (claim: Claim): Promise<void> => {
    const cleanUps: (() => unknown)[] = [() => this.renewals.delete(claim)];
    try {
      const guard = await Guard.start();
      cleanUps.push(() => guard.dismiss());
      const progress = await serveProgress(claim);
      cleanUps.push(progress.close);
      // A process group of its own would cost the command the terminal, and with it its prompts.
      const witness = this.settings.interactive && hasTerminal() ? new GroupWitness() : undefined;
      cleanUps.push(() => witness?.dismiss());
      claim.signal.throwIfAborted();
      await this.supervise(claim, guard, witness, progress.url);
    } finally {
      for (const cleanUp of cleanUps) cleanUp();
    }
  };

  private async supervise(
    claim: Claim,
    guard: Guard,
    witness: GroupWitness | undefined,
    progressUrl: string,
  ): Promise<void> {
    const [file = '', ...args] = this.commandLine;
    const marker = `SHIPLOCK_TREE_${randomBytes(12).toString('hex')}`;
    let identity: TreeIdentity = { marker };
    const briefGuard = (): void => guard.watch(identity, claim.stopBy);
    // Before the command exists, so that there is no instant at which it runs unguarded.
    briefGuard();
    const child = spawn(file, args, {
      detached: !witness,
      stdio: [this.settings.interactive ? 'inherit' : 'ignore', 'inherit', 'inherit'],
      env: {
        ...this.settings.variables,
        ...deploymentVariables(claim.deployment),
        SHIPLOCK_PROGRESS_URL: progressUrl,
        [marker]: '1',
      },
    });
    identity = { marker, pid: child.pid, leadsGroup: !witness };
    briefGuard();
    this.renewals.set(claim, briefGuard);

    const exit = once(child, 'exit').catch((error: Error) => {
      throw new CliError(`Cannot run ${file}: ${error.message}`, EXIT.notExecutable);
    }) as Promise<[number | null, NodeJS.Signals | null]>;
    await Promise.race([exit, aborted(claim.signal)]);
    if (!claim.signal.aborted && !this.settings.leaveRunning) await this.stopLeftovers(claim, identity);
    if (claim.signal.aborted) await this.stop(claim, new ProcessTree(identity), witness, exit);

    const [code, signal] = await exit;
    if (signal) throw new CliError(`The command was ended by ${signal}.`, signalExitCode(signal));
    if (code) throw new CliError(`The command exited with code ${code}.`, code);
  }

  private async stop(
    claim: Claim,
    tree: ProcessTree,
    witness: GroupWitness | undefined,
    exit: Promise<unknown>,
  ): Promise<void> {
    const { interrupts } = this.settings;
    const { why, message } = claim.signal.reason as ClaimStopped;
    const killAt = this.killTime(claim);
    // Noted now, while parents still lead to their children.
    tree.members();

    const passOn = async (signal: NodeJS.Signals): Promise<void> => {
      if (!(await witness?.sawSignal())) tree.signal(signal);
    };
    const again = (signal: NodeJS.Signals): void => void passOn(signal);
    interrupts.on('again', again);
    const received = why === 'interrupted' ? interrupts.received : undefined;
    if (received) await passOn(received);
    else tree.signal('SIGTERM');
    tell(`${message} Stopping the command of deployment ${claim.deployment.id}.`, 'yellow');
    // A shell's background jobs ignore SIGINT.
    if (received && received !== 'SIGTERM') void exit.then(() => tree.signal('SIGTERM'));
    await tree.ended(killAt);
    interrupts.off('again', again);
  }

  /** Background jobs are part of the deploy. A daemon, which has left the process group, is its result and stays. */
  private async stopLeftovers(claim: Claim, identity: TreeIdentity): Promise<void> {
    const group = identity.leadsGroup
      ? identity.pid
      : listProcesses(identity.marker).find(({ pid }) => pid === process.pid)?.group;
    const tree = new ProcessTree(identity, (member) => member.group === group);
    if (await tree.endsWithin(LEFTOVER_PATIENCE_MS)) return;
    tell('Stopping what the command left in the background. To keep it, pass --leave-running.', 'yellow');
    tree.signal('SIGTERM');
    await tree.ended(this.killTime(claim));
  }

  private killTime(claim: Claim): () => number {
    const graceEndsAt = performance.now() + this.settings.grace * 1000;
    return () => Math.min(graceEndsAt, claim.stopBy);
  }
}
