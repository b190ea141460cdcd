import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import type { Command } from 'commander';
import { messageOf } from '../../client/errors.js';
import { LONGEST_TIMER_MS, onAbort } from '../../client/timing.js';
import { tellEnd, tellLogIncomplete, tellUnreported } from '../acquire-claim.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { place, what } from '../describe.js';
import { CliError, EXIT } from '../exit.js';
import { seconds, wholeNumber, withExamples } from '../options.js';
import { tell } from '../output.js';
import { tellStart } from '../run-command.js';
import { Interrupts } from '../supervise/interrupts.js';
import { Supervisor, type SupervisorOptions, withSupervision } from '../supervise/supervisor.js';
import { withoutShiplockSettings } from '../supervise/variables.js';

interface Options extends ConnectOptions, SupervisorOptions {
  readonly project?: string;
  readonly environment?: string;
  readonly concurrency: number;
  readonly name: string;
  readonly drain: number;
}

export function define(command: Command): void {
  command
    .description(
      'Run a command for each deployment that waits for an orchestrator. The request reaches it only as SHIPLOCK_* variables.',
    )
    .usage('[options] -- <command...>')
    .argument('[command...]')
    .option('-p, --project <pattern>', 'only these projects')
    .option('-e, --environment <pattern>', 'only these environments')
    .option('--concurrency <count>', 'how many deployments at once', wholeNumber(1), 1)
    .option('--name <name>', 'its name in the audit log', `${hostname()}:${process.pid}`)
    .option(
      '--drain <duration>',
      'on a signal, let running deploys go on this long before they are cancelled',
      seconds,
      0,
    );
  withExamples(
    command,
    "shiplock worker --project 'acme/*' --concurrency 4 --drain 10m --log -- ./deploy.sh",
  );
  withConnection(withSupervision(command), { patient: true, json: false }).action(work);
}

async function work(commandLine: string[], options: Options): Promise<void> {
  const { project, environment, concurrency, name: holder } = options;
  const interrupts = new Interrupts();
  const variables = withoutShiplockSettings(process.env);
  const supervisor = new Supervisor(commandLine, { ...options, interrupts, variables, interactive: false });
  const shiplock = connect(options);
  const { name, role } = await shiplock.whoami({ signal: interrupts.signal });
  if (role === 'viewer')
    throw new CliError(`The token ${name} is a viewer; a worker needs a deployer.`, EXIT.unauthorised);

  await shiplock.orchestrate(
    (claim) => {
      tellStart(claim);
      return supervisor.run(claim);
    },
    {
      holder,
      project,
      environment,
      concurrency,
      signal: interrupts.signal,
      interrupt: afterDrain(interrupts, options.drain),
      onUpdate: supervisor.onUpdate,
      onUnreported: tellUnreported,
      onLogIncomplete: tellLogIncomplete,
      onEnd: tellEnd,
      onFailure: (error, deployment) =>
        tell(`${place(deployment)}: ${what(deployment)} failed: ${messageOf(error)}`, 'red'),
      onDenied: (error, { project, id }) =>
        tell(`${project}: deployment ${id} is left to another worker. ${error.message}`, 'yellow'),
      onConnection: (message) =>
        tell(
          message.type === 'connected'
            ? `Worker ${holder} is waiting for deployments.`
            : `${message.error.message} Reconnecting.`,
          'dim',
        ),
    },
  );
}

/** Aborts when the drain is over, or at a second signal. */
function afterDrain(interrupts: Interrupts, drainSeconds: number): AbortSignal {
  const drained = new AbortController();
  const end = (): void => drained.abort(interrupts.signal.reason);
  interrupts.once('again', end);
  onAbort(interrupts.signal, () => {
    if (drainSeconds > 0) tell('Taking no more deployments. Signal again to cancel those under way.');
    setTimeout(end, Math.min(drainSeconds * 1000, LONGEST_TIMER_MS)).unref();
  });
  setMaxListeners(0, drained.signal);
  return drained.signal;
}
