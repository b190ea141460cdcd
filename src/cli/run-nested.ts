import { place, what } from './describe.js';
import { CliError, EXIT } from './exit.js';
import { tell } from './output.js';
import type { RequestOptions } from './request-options.js';
import type { EnclosingClaim } from './supervise/enclosing-claim.js';
import type { Supervisor } from './supervise/supervisor.js';

/** Runs a command under the claim of the `run` or `worker` around it, which would otherwise be in its way. */
export async function runNested(
  supervisor: Supervisor,
  { deployment, progressUrl }: EnclosingClaim,
  options: RequestOptions & { rollback?: boolean; log?: boolean },
): Promise<number> {
  if (options.rollback) {
    // If it passed for part of the outer deploy, the version that it replaced would be recorded as live.
    throw new CliError(
      `A rollback cannot run inside ${what(deployment)}, which holds ${place(deployment)}. Run it after that has ended.`,
    );
  }
  if (options.from !== undefined && options.from.toLowerCase() !== deployment.promotedFrom?.environment) {
    // The command would get the outer version, and take it for the promoted one.
    throw new CliError(
      `--from cannot be used inside ${what(deployment)}, which holds ${place(deployment)}. Give it to the outer command.`,
    );
  }
  tell(`${place(deployment)}: running under the claim of ${what(deployment)}.`, 'dim');
  const { version = deployment.version, kind = deployment.kind, metadata = deployment.metadata } = options;
  if (version !== deployment.version || kind !== deployment.kind)
    tell(`Only ${what(deployment)} is recorded, and not this --version or --kind.`, 'yellow');
  if (options.log) tell('The output is kept only if the outer run or worker has --log.', 'yellow');
  await supervisor.runUnder({ deployment: { ...deployment, version, kind, metadata }, progressUrl });
  return EXIT.ok;
}
