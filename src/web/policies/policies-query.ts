import type { UseQueryResult } from '@tanstack/react-query';
import type { EnvironmentRef, ListedPolicy } from '../../client/index.js';
import { useLiveQuery } from '../live/live-query.js';

/** All that the reader may see, or those that the server applies to one environment. */
export function usePolicies(where?: EnvironmentRef): UseQueryResult<ListedPolicy[]> {
  return useLiveQuery({
    key: ['policies', where?.project, where?.environment],
    read: async (api, options) =>
      where
        ? (await api.getEnvironmentPolicies(where.project, where.environment, options)).policies
        : api.listPolicies(options),
    concerns: () => false,
  });
}
