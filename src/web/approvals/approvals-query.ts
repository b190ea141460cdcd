import type { UseQueryResult } from '@tanstack/react-query';
import type { ApprovalsQuery, Deployment, Page, PendingApproval } from '../../client/index.js';
import { allItems } from '../../client/paging.js';
import { useLiveQuery } from '../live/live-query.js';
import { useProjectQuery } from '../project/project-query.js';

const PAGE_SIZE = 50;

export const awaitsApproval = ({ waitingFor }: Deployment): boolean => waitingFor === 'approval';

/** The oldest first, so that a new request moves no button. The navigation shares the read of the first page. */
export function useApprovals(cursor?: string): UseQueryResult<Page<PendingApproval>> {
  return useLiveQuery({
    key: ['approvals', cursor],
    read: (api, options) => api.listApprovals({ order: 'asc', limit: PAGE_SIZE, cursor }, options),
    concerns: () => true,
  });
}

/** A request as the inbox lists it, or else the deployment as it is once it has left the inbox. */
type PendingOrSettled = PendingApproval | { readonly settled: Deployment };

export function useApprovalRequest(deployment: Deployment): UseQueryResult<PendingOrSettled> {
  const { project, environment, id } = deployment;
  return useProjectQuery<PendingOrSettled>(project, {
    key: ['approval', id],
    read: async (api, options) => {
      const inbox = allItems((page: ApprovalsQuery) => api.listApprovals(page, options), {
        project,
        environment,
      });
      for await (const pending of inbox) if (pending.deployment.id === id) return pending;
      return { settled: await api.getDeployment(deployment, {}, options) };
    },
  });
}
