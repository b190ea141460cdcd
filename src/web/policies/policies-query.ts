import type { UseQueryResult } from '@tanstack/react-query';
import type { Environment, ListedPolicy } from '../../client/index.js';
import { useLiveQuery } from '../live/live-query.js';

export type EnvironmentRef = Pick<Environment, 'project' | 'environment'>;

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
