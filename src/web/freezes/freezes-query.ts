import type { UseQueryResult } from '@tanstack/react-query';
import type { ListedFreeze } from '../../client/index.js';
import { useLiveQuery } from '../live/live-query.js';

export function useFreezes(): UseQueryResult<ListedFreeze[]> {
  return useLiveQuery({
    key: ['freezes'],
    read: (api, options) => api.listFreezes(options),
    concerns: () => false,
  });
}
