import type { Command } from 'commander';
import type { ApprovalsQuery, DeploymentRef, PendingApproval, Shiplock } from '../client/index.js';
import { missingApprovals } from '../wording/index.js';
import { connect, type ConnectOptions, withConnection } from './connect.js';
import { cameTooLate, place, summary, what } from './describe.js';
import { CliError, EXIT } from './exit.js';
import { listAll } from './list-all.js';
import { print, printResult, tell } from './output.js';
import { printPending } from './print-pending.js';
import { reviewCommand } from './suggestions.js';

type Verb = 'approve' | 'decline';

interface Options extends ConnectOptions {
  readonly reason?: string;
}

/** All of `approve` and `decline`. The id is required, since what waits can be replaced while a person reads. */
export function defineReview(command: Command, verb: Verb): void {
  command
    .argument('<project>')
    .argument('[id]', 'the deployment; without it, what waits is shown and nothing is changed')
    .option('--reason <text>', 'why, for the requester and the audit log');
  withConnection(command).action(async (project: string, id: string | undefined, options: Options) => {
    const shiplock = connect(options);
    if (id === undefined) return showChoices(shiplock, project, verb);
    const pending = options.json ? undefined : await findPending(shiplock, { project, id });
    if (pending) printPending(pending);

    const { tooLate, ...deployment } = await shiplock[verb]({ project, id }, { reason: options.reason });
    const { approval, endedAt, status } = deployment;
    const lacking = approval?.state === 'pending' && ` It still needs ${missingApprovals(approval)}.`;
    const done =
      verb === 'approve'
        ? `Approved.${lacking || ` ${summary(deployment)}`}`
        : `Declined. ${summary(deployment)}`;
    printResult({ deployment, tooLate }, options, tooLate ? cameTooLate(deployment) : done);
    // Coming too late is no failure if it went as the caller wanted.
    const goesAhead = endedAt === null || deployment.startedAt !== null || status === 'succeeded';
    if (tooLate && goesAhead !== (verb === 'approve')) process.exitCode = EXIT.failed;
  });
}

async function findPending(shiplock: Shiplock, ref: DeploymentRef): Promise<PendingApproval | undefined> {
  const { project, environment } = await shiplock.getDeployment(ref);
  for await (const pending of listAll((page: ApprovalsQuery) => shiplock.listApprovals(page), {
    project,
    environment,
  }))
    if (pending.deployment.id === ref.id) return pending;
  return undefined;
}

async function showChoices(shiplock: Shiplock, project: string, verb: Verb): Promise<void> {
  const { items, next } = await shiplock.listApprovals({ project, limit: 10 });
  if (items.length === 0) throw new CliError(`Nothing waits for approval in ${project}.`, EXIT.notFound);
  for (const pending of items) {
    printPending(pending);
    print(
      `To ${verb} ${what(pending.deployment)} in ${place(pending.deployment)}: ${reviewCommand(verb, pending.deployment)}`,
    );
    print();
  }
  if (next) tell('More are waiting. `shiplock approvals` lists them all.');
  throw new CliError(`Nothing was ${verb}d. Give the id of the deployment.`);
}
