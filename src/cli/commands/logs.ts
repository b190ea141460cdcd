import type { Command } from 'commander';
import type { DeploymentRef, DeploymentStatus, LogPage, Shiplock } from '../../client/index.js';
import { NO_LOG } from '../../wording/logs.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { place, STATUS_STYLES, summary } from '../describe.js';
import { CliError, EXIT } from '../exit.js';
import { environmentOption, withExamples } from '../options.js';
import { inertJson, tell, write } from '../output.js';
import { LogPrinter } from '../print-log.js';

interface Options extends ConnectOptions {
  readonly environment: string;
  readonly follow?: boolean;
}

export function define(command: Command): void {
  command
    .description('Print the output of a deployment that was run with --log.')
    .argument('<project>')
    .argument('[id]', 'the deployment; by default the running one, else the latest that ran')
    .addOption(environmentOption())
    .option('-f, --follow', 'keep printing until the deployment ends');
  withExamples(command, 'shiplock logs shop', 'shiplock logs shop -e staging --follow');
  withConnection(command).action(async (project: string, named: string | undefined, options: Options) => {
    const shiplock = connect(options);
    const ref = { project, id: named ?? (await likeliestId(shiplock, project, options)) };
    const printer = new LogPrinter();
    let hasLog = false;
    for await (const page of options.follow ? shiplock.followLog(ref) : storedPages(shiplock, ref)) {
      hasLog ||= page.size !== null;
      await (options.json ? write(`${inertJson(page)}\n`) : printer.write(page.text));
    }
    await printer.end();

    const deployment = await shiplock.getDeployment(ref);
    tell(summary(deployment), STATUS_STYLES[deployment.status]);
    if (hasLog) return;
    if (!deployment.startedAt) throw new CliError('It has not started, so it has no output.', EXIT.notFound);
    if (deployment.endedAt && deployment.progress) tell(`Its last progress: ${deployment.progress}`);
    throw new CliError(NO_LOG, EXIT.notFound);
  });
}

/** Up to where the log ended at first, since a busy one may grow faster than it is read. */
async function* storedPages(shiplock: Shiplock, ref: DeploymentRef): AsyncGenerator<LogPage> {
  let page = await shiplock.readLog(ref);
  const size = page.size ?? 0;
  yield page;
  while (page.size !== null && page.next < Math.min(size, page.size))
    yield (page = await shiplock.readLog(ref, { offset: page.next }));
}

async function likeliestId(
  shiplock: Shiplock,
  project: string,
  { environment, follow }: Options,
): Promise<string> {
  const { current, queue } = await shiplock.getEnvironment(project, environment);
  const active = current ?? queue[0];
  if (active && (follow || active.startedAt)) return active.id;
  const status: DeploymentStatus[] = ['succeeded', 'failed', 'abandoned', 'cancelled'];
  for await (const { id, startedAt } of shiplock.allDeployments({ project, environment, status, limit: 20 }))
    if (startedAt) return id;
  throw new CliError(`No deployment of ${place({ project, environment })} has run.`, EXIT.notFound);
}
