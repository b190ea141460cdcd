import type { UseQueryResult } from '@tanstack/react-query';
import type { Lock } from '../../client/index.js';
import { useLiveQuery } from '../live/live-query.js';

export function useLocks(): UseQueryResult<Lock[]> {
  return useLiveQuery({
    key: ['locks'],
    read: (api, options) => api.listLocks(options),
    concerns: () => true,
  });
}
