import type { Command } from 'commander';
import { duration } from '../../wording/index.js';
import { acquireClaim, type ClaimOptions, withClaimOptions, withWaiting } from '../acquire-claim.js';
import { createHandle, handleSecrets } from '../claim-handle.js';
import { withConnection } from '../connect.js';
import { place, what, whatWithFence } from '../describe.js';
import { CliError } from '../exit.js';
import { withExamples } from '../options.js';
import { printResult, tell } from '../output.js';
import { findEnclosingClaim } from '../supervise/enclosing-claim.js';
import { Interrupts } from '../supervise/interrupts.js';

/** No one sends heartbeats between jobs, and a job may wait some minutes for a runner. */
const LEASE_SECONDS = 15 * 60;

export function define(command: Command): void {
  command
    .description(
      'Claim an environment for several jobs, and print a handle for `run --claim` and `release`. The lease, 15m by default and 1h at most, must outlast each gap between two of them.',
    )
    .argument('<project>');
  withConnection(withWaiting(withClaimOptions(command)), { patient: true });
  withExamples(
    command,
    'handle=$(shiplock claim shop -e staging --on-conflict queue)',
    'shiplock run --claim "$handle" -- ./deploy.sh',
    'shiplock release "$handle" --outcome succeeded',
  );
  command.action(async (project: string, options: ClaimOptions) => {
    const interrupts = new Interrupts();
    const enclosing = (await findEnclosingClaim(project, options.environment, options))?.deployment;
    if (enclosing)
      throw new CliError(`This is inside ${what(enclosing)}, which already holds ${place(enclosing)}.`);
    const secrets: string[] = [];
    for await (const secret of handleSecrets(options)) secrets.push(secret);
    process.exitCode = await acquireClaim(project, { lease: LEASE_SECONDS, ...options }, interrupts, {
      leaveOpen: true,
      work(claim) {
        const { deployment } = claim;
        const handle = createHandle(claim, secrets);
        const lease = duration(deployment.leaseSeconds * 1000);
        tell(`${place(deployment)}: claimed for ${whatWithFence(deployment)}.`, 'dim');
        tell(`It is abandoned after ${lease} with no \`run --claim\` or \`release\`.`, 'dim');
        printResult({ handle, deployment }, options, handle);
      },
    });
  });
}
