import type { UseQueryResult } from '@tanstack/react-query';
import type { Environment } from '../../client/index.js';
import { type LiveQuery, useLiveQuery } from '../live/live-query.js';

/** A read that the events of one project keep up to date. */
export function useProjectQuery<Answer>(
  project: string,
  query: Omit<LiveQuery<Answer>, 'concerns'>,
): UseQueryResult<Answer> {
  return useLiveQuery({
    ...query,
    key: ['project', project, ...query.key],
    concerns: (name) => name === project,
  });
}

export function useEnvironment(project: string, environment: string): UseQueryResult<Environment> {
  return useProjectQuery(project, {
    key: ['environment', environment],
    read: (api, options) => api.getEnvironment(project, environment, {}, options),
  });
}
