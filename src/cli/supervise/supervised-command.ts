import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Claim, ClaimStopped, CompleteBody } from '../../client/index.js';
import { aborted, pause } from '../../client/timing.js';
import { CliError, EXIT, signalExitCode } from '../exit.js';
import { tell } from '../output.js';
import { GitLabRunner, isGitLabJob } from './gitlab-runner.js';
import { type Guard, type GuardOrders, machineTime } from './guard.js';
import { type Interrupts, STOP_SIGNALS } from './interrupts.js';
import { withMarkingLimit } from './marks.js';
import { inMs, ProcessTree } from './process-tree.js';
import { type StopPlan, stopTree } from './stop-tree.js';
import { terminalGroup } from './terminal.js';
import { Witness } from './witness.js';

export interface CommandSettings {
  readonly commandLine: readonly string[];
  readonly variables: NodeJS.ProcessEnv;
  readonly grace: number;
  readonly leaveRunning?: boolean;
  readonly interrupts: Interrupts;
  /** Whether the command gets standard input and the terminal. */
  readonly interactive: boolean;
  /** Descriptors for its standard output and error. Default, shiplock's own. */
  readonly output?: readonly [number, number];
  /** What the guard is to report, given the outcome as far as it is known. */
  readonly report?: (outcome: Outcome) => GuardOrders['report'];
}

export type Outcome = Pick<CompleteBody, 'outcome' | 'error'>;
export type SupervisedClaim = Pick<Claim, 'deployment' | 'signal' | 'stopBy' | 'keepOutcome'>;

/** Time for a `tee` to flush, or for a daemon to detach. */
const LEFTOVER_PATIENCE_MS = 1000;
/** A signal that was sent to every process can reach the command first. */
const OWN_SIGNAL_WITHIN_MS = 300;
const KILLED = 'Shiplock was killed, so its guard stopped the command.';

/** One run of a command, from its start until the last of its processes has ended. */
export class SupervisedCommand {
  private tree: ProcessTree;
  /** Set if the command shares shiplock's process group: one of its own would cost it the terminal and its prompts. */
  private readonly sharedGroup: number | undefined;
  private readonly witness: Witness;
  private runner: GitLabRunner | undefined;
  private readonly nestedRuns: number[] = [];
  private settled: Outcome | undefined;
  private graceEndsAt: number | undefined;

  constructor(
    treeId: string,
    private readonly claim: SupervisedClaim,
    private readonly guard: Guard,
    private readonly settings: CommandSettings,
  ) {
    this.tree = new ProcessTree({ id: treeId });
    this.sharedGroup = settings.interactive ? terminalGroup() : undefined;
    this.witness = new Witness(treeId, this.sharedGroup);
  }

  /** A failure is a `CliError` with the command's exit code. */
  async run(): Promise<void> {
    try {
      const exit = this.start();
      await Promise.race([exit, aborted(this.claim.signal)]);
      if (this.claim.signal.aborted || (await this.endedByInterrupt(await exit))) await this.stop();
      else await this.settle(await exit);
      const failure = await exit;
      if (failure) throw failure;
    } finally {
      this.witness.dismiss();
      this.runner?.dismiss();
    }
  }

  /** Takes on a `run` inside the command, unless it is too late for that. */
  admit(pid: number): boolean {
    if (!this.settled) this.nestedRuns.push(pid);
    return !this.settled;
  }

  briefGuard(): void {
    const { signal, stopBy } = this.claim;
    const why = (signal.reason as ClaimStopped | undefined)?.why;
    const cancelled = why === 'interrupted' || why === 'cancel_requested';
    this.guard.brief({
      tree: this.tree.identity,
      stopBy: machineTime(stopBy),
      graceEndsAt: this.graceEndsAt,
      report: this.settings.report?.(
        this.settled ?? { outcome: cancelled ? 'cancelled' : 'failed', error: KILLED },
      ),
    });
  }

  /** Resolves when the command itself has ended, with its failure if it had one. */
  private async start(): Promise<CliError | undefined> {
    const { commandLine, variables, interactive, interrupts, output = [1, 2] } = this.settings;
    const { id } = this.tree.identity;
    const leadsGroup = this.sharedGroup === undefined;
    const [file = '', ...args] = withMarkingLimit(id, commandLine);
    // Before the command exists, so that there is no instant at which it runs unguarded.
    this.briefGuard();
    const child = spawn(file, args, {
      detached: leadsGroup,
      stdio: [interactive ? 'inherit' : 'ignore', ...output],
      env: variables,
    });
    this.tree = new ProcessTree({ id, pid: child.pid, leadsGroup });
    this.briefGuard();
    if (isGitLabJob())
      this.runner = new GitLabRunner(this.tree, this.witness, () => interrupts.raiseFinal('SIGTERM'));

    const [code, signal] = (await once(child, 'exit').catch((error: Error) => {
      throw new CliError(`Cannot run ${commandLine[0]}: ${error.message}`, EXIT.notExecutable);
    })) as [number | null, NodeJS.Signals | null];
    if (signal) return new CliError(`The command was ended by ${signal}.`, signalExitCode(signal));
    return code ? new CliError(`The command exited with code ${code}.`, code) : undefined;
  }

  /** Whether the command's end only came ahead of a signal that was meant for the whole job. */
  private async endedByInterrupt(failure: CliError | undefined): Promise<boolean> {
    const { interrupts } = this.settings;
    if (await this.runner?.causedExit()) return this.claim.signal.aborted;
    if (!STOP_SIGNALS.some((signal) => signalExitCode(signal) === failure?.exitCode)) return false;
    await pause(OWN_SIGNAL_WITHIN_MS, interrupts.signal);
    return interrupts.signal.aborted && this.claim.signal.aborted;
  }

  private async stop(): Promise<void> {
    const { why, message } = this.claim.signal.reason as ClaimStopped;
    // Noted now, while parents still lead to their children.
    this.tree.members();
    this.briefGuard();
    let plan = this.usualPlan();
    const signal = why === 'interrupted' && this.settings.interrupts.received;
    if (signal) {
      const missed = await this.witness.missedBySignal();
      plan = this.runner?.plan(plan) ?? { ...plan, signal, select: (members) => members.filter(missed) };
    }
    tell(`${message} Stopping the command of deployment ${this.claim.deployment.id}.`, 'yellow');
    await this.carryOut(plan);
  }

  /**
   * The command ended by itself, so its outcome stands whatever comes later. Its background jobs are part of the deploy
   * and are stopped. A daemon, which has left the process group, is its result and stays.
   */
  private async settle(failure: CliError | undefined): Promise<void> {
    this.claim.keepOutcome();
    this.settled = failure ? { outcome: 'failed', error: failure.message } : { outcome: 'succeeded' };
    const { identity } = this.tree;
    const group = this.settings.leaveRunning ? undefined : (this.sharedGroup ?? identity.pid);
    this.tree = new ProcessTree({ ...identity, only: { group, roots: this.nestedRuns } });
    this.briefGuard();
    if (await this.tree.endsBy(inMs(LEFTOVER_PATIENCE_MS))) return;
    const advice = group === undefined ? '' : ' To keep it, pass --leave-running.';
    tell(`Stopping what the command left in the background.${advice}`, 'yellow');
    const missed = await this.witness.missedBySignal();
    await this.carryOut({ ...this.usualPlan(), select: (members) => members.filter(missed) });
  }

  private usualPlan(): StopPlan {
    return { signal: 'SIGTERM', graceMs: this.settings.grace * 1000, stopBy: () => this.claim.stopBy };
  }

  private carryOut(plan: StopPlan): Promise<void> {
    return stopTree(this.tree, plan, (graceEndsAt) => {
      this.graceEndsAt = machineTime(graceEndsAt);
      this.briefGuard();
    });
  }
}
