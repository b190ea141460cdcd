import type { UseQueryResult } from '@tanstack/react-query';
import type { Deployment, Page, PendingApproval } from '../../client/index.js';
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
export type ApprovalStanding = PendingApproval | { readonly settled: Deployment };

export function useApprovalStanding(deployment: Deployment): UseQueryResult<ApprovalStanding> {
  const { project, environment, id } = deployment;
  return useProjectQuery<ApprovalStanding>(project, {
    key: ['approval', id],
    read: async (api, options) => {
      let cursor: string | undefined;
      do {
        const { items, next } = await api.listApprovals({ project, environment, cursor }, options);
        const found = items.find((item) => item.deployment.id === id);
        if (found) return found;
        cursor = next ?? undefined;
      } while (cursor);
      return { settled: await api.getDeployment(deployment, {}, options) };
    },
  });
}
