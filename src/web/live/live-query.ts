import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { CallOptions, Deployment, Environment, Shiplock } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { serverTime } from './clock.js';
import { isSilenceUnconfirmed, noteRead } from './liveness.js';

export interface LiveQuery<Answer> {
  readonly key: unknown[];
  readonly read: (api: Shiplock, options: CallOptions) => Promise<Answer>;
  /** Whether an event of this project can change the answer. */
  readonly concerns: (project: string) => boolean;
  /** The deployments in the answer whose heartbeats the page shows. */
  readonly deploymentsIn?: (answer: Answer) => Deployment[];
  /** Whether the last answer stays in view while that of a new key is read. */
  readonly keepsPrevious?: boolean;
}

export const holdersOf = (environments: Environment[]): Deployment[] =>
  environments.flatMap(({ current }) => current ?? []);

/** A read that is made again when the feed says that it changed, and when one of its holders seems silent. */
export function useLiveQuery<Answer>(query: LiveQuery<Answer>): UseQueryResult<Answer> {
  const { key, read, concerns, deploymentsIn = () => [], keepsPrevious } = query;
  const { api } = useSession();
  return useQuery<Answer>({
    queryKey: key,
    queryFn: async ({ signal }) => {
      const startedAt = serverTime();
      const answer = await read(api, { signal });
      noteRead(deploymentsIn(answer), startedAt);
      return answer;
    },
    placeholderData: keepsPrevious ? keepPreviousData : undefined,
    meta: {
      concerns,
      isInDoubt: (answer, now) =>
        deploymentsIn(answer as Answer).some((each) => isSilenceUnconfirmed(each, now)),
    },
  });
}
