import type { Command } from 'commander';
import type { ApprovalsQuery, PendingApproval } from '../../client/index.js';
import { missingApprovals, who } from '../../wording/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { ago, what } from '../describe.js';
import { listAll } from '../list-all.js';
import { withExamples, withPatterns } from '../options.js';
import { type Cell, printList } from '../output.js';

interface Options extends ConnectOptions {
  readonly environment?: string;
  readonly mine?: boolean;
}

const COLUMNS: Record<string, (pending: PendingApproval) => Cell> = {
  PROJECT: ({ deployment }) => deployment.project,
  ID: ({ deployment }) => deployment.id,
  ENVIRONMENT: ({ deployment }) => deployment.environment,
  WHAT: ({ deployment }) => what(deployment),
  BY: ({ deployment }) => who(deployment),
  ASKED: ({ deployment }) => ago(deployment.requestedAt),
  YOURS: ({ mayApprove }) => (mayApprove ? { text: 'yes', style: 'green' } : 'no'),
  NEEDS: ({ deployment: { approval } }) => (approval ? missingApprovals(approval) : null),
};

export function define(command: Command): void {
  withPatterns(command)
    .description(
      'List the deployments that wait for approval, oldest first. YOURS says whether you may approve.',
    )
    .option('--mine', 'only those that you may approve');
  withExamples(command, 'shiplock approvals --mine');
  withConnection(command).action(async (project: string | undefined, options: Options) => {
    const shiplock = connect(options);
    const query: ApprovalsQuery = { project, environment: options.environment, order: 'asc' };
    const items: PendingApproval[] = [];
    for await (const pending of listAll((page) => shiplock.listApprovals(page), query))
      if (pending.mayApprove || !options.mine) items.push(pending);
    await printList(items, options, COLUMNS, `Nothing waits for ${options.mine ? 'your ' : ''}approval.`);
  });
}
