import type { Command } from 'commander';
import type { Claim } from '../client/index.js';
import { acquireClaim, type ClaimOptions, withWaiting } from './acquire-claim.js';
import { withConnection } from './connect.js';
import { place, whatWithFence } from './describe.js';
import { tell } from './output.js';
import { runNested } from './run-nested.js';
import { findEnclosingClaim } from './supervise/enclosing-claim.js';
import { Interrupts } from './supervise/interrupts.js';
import { Supervisor, type SupervisorOptions, withSupervision } from './supervise/supervisor.js';
import { withoutServerSecrets } from './supervise/variables.js';

export interface RunOptions extends ClaimOptions, SupervisorOptions {}

export function withRunOptions(command: Command): Command {
  return withConnection(withSupervision(withWaiting(command)), { patient: true, json: false });
}

export function tellStart({ deployment }: Claim): void {
  tell(`${place(deployment)}: running ${whatWithFence(deployment)}.`, 'dim');
}

export function createSupervisor(
  commandLine: string[],
  options: RunOptions,
  interrupts: Interrupts,
): Supervisor {
  const variables = withoutServerSecrets(process.env);
  return new Supervisor(commandLine, { ...options, interrupts, variables, interactive: true });
}

/** Runs a command under a claim of this process's own, and gives the exit code. */
export async function runCommand(
  project: string,
  commandLine: string[],
  options: RunOptions,
): Promise<number> {
  const interrupts = new Interrupts();
  const supervisor = createSupervisor(commandLine, options, interrupts);
  const enclosing = await findEnclosingClaim(project, options.environment, options);
  if (enclosing) return runNested(supervisor, enclosing, options);
  return acquireClaim(project, options, interrupts, {
    onUpdate: supervisor.onUpdate,
    work(claim) {
      tellStart(claim);
      return supervisor.run(claim);
    },
  });
}
