import { messageOf } from '../client/errors.js';
import { PARTING_MS } from '../client/hold.js';
import { hasCode } from '../client/index.js';
import { Lease } from '../client/lease.js';
import { aborted, lingering, onAbort } from '../client/timing.js';
import { tellLogIncomplete } from './acquire-claim.js';
import { openHandle } from './claim-handle.js';
import { connect } from './connect.js';
import { place, summary, what } from './describe.js';
import { CliError, EXIT } from './exit.js';
import { tell } from './output.js';
import { createSupervisor, type RunOptions } from './run-command.js';
import { namesAsStored } from './supervise/enclosing-claim.js';
import { Interrupts } from './supervise/interrupts.js';

/** Runs a command under the claim of a handle, with heartbeats. The claim stays, however the command ends. */
export async function runStep(
  handle: string,
  named: { project?: string; environment?: string },
  commandLine: string[],
  options: RunOptions,
): Promise<number> {
  const interrupts = new Interrupts();
  const { signal } = interrupts;
  const supervisor = createSupervisor(commandLine, options, interrupts);
  const { claimToken, fence, ...ref } = await openHandle(handle, options);
  const shiplock = connect(options);

  let sentAt = 0;
  const onSend = (): void => void (sentAt = performance.now());
  const answer = await shiplock.heartbeat(ref, { claimToken }, { signal, onSend }).catch((error: unknown) => {
    if (!hasCode(error, 'claim_lost', 'not_found')) throw error;
    const ended = error.problem?.deployment;
    throw claimEnded(ended ? `${summary(ended)}.` : error.message);
  });
  const { deployment } = answer;
  if (!answer.granted || deployment.fence !== fence) throw claimEnded('The server has lost history.');
  if (named.project !== undefined || named.environment !== undefined) {
    const { project = deployment.project, environment = deployment.environment } = named;
    const wanted = await namesAsStored(project, environment);
    if (wanted.project !== deployment.project || wanted.environment !== deployment.environment)
      throw new CliError(`The handle is for ${place(deployment)}, not for ${place(wanted)}.`);
  }

  const { leaseSeconds } = deployment;
  const resumed = { ...answer, claimToken, leaseSeconds, heartbeatSeconds: leaseSeconds / 10 };
  const lease = new Lease(shiplock, resumed, sentAt, supervisor.onUpdate);
  onAbort(signal, () => lease.stop('interrupted', messageOf(signal.reason)));
  await lease.turn();
  const started = !lease.stopped;
  let failure: unknown;
  if (started) {
    tell(`${place(deployment)}: running under the claim of ${what(deployment)}.`, 'dim');
    void lease.progress(`running ${commandLine[0]}`);
    await supervisor.run(lease, { endsClaim: false }).catch((error: unknown) => (failure = error));
    await lease.logSender?.close(tellLogIncomplete);
    // This heartbeat gives the next job a whole lease, and finds a loss of the claim that has not been heard of.
    const ending = !lease.outcomeKept ? 'was stopped' : failure ? 'failed' : 'succeeded';
    const heartbeat = lease.progress(`between jobs; ${commandLine[0]} ${ending}`);
    await lingering(signal, PARTING_MS, (late) => Promise.race([heartbeat, aborted(late)]));
  }
  lease.close();
  if (lease.url) tell('To record the URL, give it to `shiplock release --deployment-url`.', 'yellow');
  return exitCodeAfter(lease, started, failure, signal);
}

function exitCodeAfter(lease: Lease, started: boolean, failure: unknown, interrupt: AbortSignal): number {
  const { stopped, outcomeKept, deployment } = lease;
  const lost = deployment.endedAt !== null || lease.forgotten || stopped?.why === 'claim_lost';
  if (!stopped || (outcomeKept && !lost)) {
    if (failure) throw failure as Error;
    return EXIT.ok;
  }
  if (stopped.why === 'interrupted') throw (failure ?? interrupt.reason) as Error;
  const exitCode = stopped.why === 'cancel_requested' && !lost ? EXIT.cancelled : EXIT.claimLost;
  throw new CliError(
    `${started ? 'The step does not count.' : 'The command was not run.'} ${stopped.message}`,
    exitCode,
  );
}

function claimEnded(why: string): CliError {
  return new CliError(
    `The command was not run, because its claim has ended. ${why} Run the pipeline again from \`shiplock claim\`.`,
    EXIT.claimLost,
  );
}
