import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { Stats, StatsGrouping } from '../../client/index.js';
import { DAY_MS, serverTime } from '../live/clock.js';
import { useSession } from '../session/session.js';
import type { Selection } from './selection.js';

const ROWS_SHOWN = 25;

/** Figures over weeks hardly move with one deploy and take a scan to compute, so they do not follow the feed. */
export function useStats({ days, month, ...query }: Selection, by: StatsGrouping): UseQueryResult<Stats> {
  const { api } = useSession();
  return useQuery({
    queryKey: ['stats', days, month, query, by],
    queryFn: ({ signal }) => {
      if (month && !query.since && !query.until)
        return api.getStats({ ...query, month, by, limit: ROWS_SHOWN }, { signal });
      const end = query.until ? Date.parse(query.until) : serverTime();
      const start = new Date(end - Number(days) * DAY_MS);
      // The server says what is wrong with an `until` that is no time.
      const since = query.since ?? (Number.isNaN(end) ? undefined : start.toISOString());
      return api.getStats({ ...query, since, by, limit: ROWS_SHOWN }, { signal });
    },
    placeholderData: keepPreviousData,
  });
}
