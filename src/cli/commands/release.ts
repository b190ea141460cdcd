import { type Command, Option } from 'commander';
import { type CompleteBody, hasCode, LIMITS, type Outcome } from '../../client/index.js';
import { reportOutcome } from '../../client/report.js';
import { openHandle } from '../claim-handle.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { summary } from '../describe.js';
import { CliError, EXIT } from '../exit.js';
import { tellOfHold } from '../hold-notice.js';
import { withExamples } from '../options.js';
import { printResult } from '../output.js';

interface Options extends ConnectOptions {
  readonly outcome: Outcome;
  readonly error?: string;
  readonly deploymentUrl?: string;
}

const FORGOTTEN = 'The server has lost history, and another deploy may have run during this claim.';

export function define(command: Command): void {
  command
    .description('End a claim of `shiplock claim`. The exit code is 0 if the outcome was recorded.')
    .argument('<handle>')
    .addOption(
      new Option('--outcome <outcome>', 'how the jobs went; only succeeded makes the version live')
        .choices(['succeeded', 'failed', 'cancelled'] satisfies Outcome[])
        .makeOptionMandatory(),
    )
    .option('--error <text>', 'what went wrong')
    .option('--deployment-url <url>', 'where the result can be seen');
  withExamples(command, 'shiplock release "$handle" --outcome failed --error "The smoke tests failed."');
  // The result of a whole pipeline should outlast a restart of the server.
  withConnection(command, { retrySeconds: 60 }).action(release);
}

async function release(handle: string, options: Options): Promise<void> {
  const { claimToken, fence, ...ref } = await openHandle(handle, options);
  const shiplock = connect(options);
  // A heartbeat, unlike a read, is open to a token that has expired since the claim.
  const { deployment: before } = await shiplock.heartbeat(ref, { claimToken }).catch((error: unknown) => {
    if (hasCode(error, 'claim_lost', 'not_found')) return { deployment: error.problem?.deployment };
    throw error;
  });
  const forgotten = before !== undefined && before.fence !== fence;
  // A job that was stopped on request looks failed to its pipeline.
  const stopped = options.outcome === 'failed' && before?.cancelRequested && before.status !== 'failed';
  const body: CompleteBody = {
    claimToken,
    outcome: forgotten || stopped ? 'cancelled' : options.outcome,
    error: forgotten ? FORGOTTEN : options.error?.slice(0, LIMITS.errorLength),
    url: options.deploymentUrl?.slice(0, LIMITS.urlLength) || undefined,
  };
  const giveUpAt = performance.now() + shiplock.retryMs;
  const { deployment, refusal } = await reportOutcome(shiplock, ref, body, { giveUpAt });
  if (!deployment || refusal || forgotten) {
    const state = deployment ? summary(deployment) : refusal;
    throw new CliError(`The claim had already ended. ${state}`, EXIT.claimLost);
  }
  printResult({ deployment }, options, summary(deployment));
  if (deployment.status !== 'succeeded') await tellOfHold(shiplock, deployment);
}
