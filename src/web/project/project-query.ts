import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { CallOptions, Shiplock } from '../../client/index.js';
import { useSession } from '../session/session.js';

/** A read that the events of one project keep up to date. */
export function useProjectQuery<Answer>(
  project: string,
  key: unknown[],
  read: (api: Shiplock, options: CallOptions) => Promise<Answer>,
): UseQueryResult<Answer> {
  const { api } = useSession();
  return useQuery({
    queryKey: ['project', project, ...key],
    queryFn: ({ signal }) => read(api, { signal }),
    meta: { concerns: (name) => name === project },
  });
}
