import { QueryCache, QueryClient, QueryClientProvider, useQuery } from '@tanstack/react-query';
import { createContext, type ReactNode, use, useEffect, useMemo, useState } from 'react';
import { hasCode, type Principal, Shiplock, ShiplockError } from '../../client/index.js';
import { keepTime, syncClock } from '../live/clock.js';
import { followFeed } from '../live/feed.js';
import { report } from '../live/freshness.js';
import { Pending } from '../ui/notice.js';
import { signOut } from './token.js';

/** A timed freeze starts and ends with no event, and a scoped token gets no freeze events at all. */
const REREAD_MS = 10_000;

export interface Session {
  readonly api: Shiplock;
  readonly principal: Principal;
  readonly mayDeploy: boolean;
  readonly isAdmin: boolean;
  readonly managesTokens: boolean;
  readonly mayErase: boolean;
}

const SessionContext = createContext<Session | null>(null);
export const useSession = (): Session => use(SessionContext) as Session;

const coversAll = (patterns: string[] | null): boolean =>
  patterns?.some((each) => /^\*+$/.test(each)) ?? true;

function createQueries(): QueryClient {
  const queryCache = new QueryCache({
    onSuccess: () => report('reads', true),
    onError: (error) => {
      if (hasCode(error, 'unauthenticated')) signOut(error.message);
      else if (error instanceof ShiplockError && error.passing) report('reads', false);
    },
  });
  // The SDK does the retrying, and a server on this machine is in reach with the network down.
  const always = { retry: false, networkMode: 'always' } as const;
  return new QueryClient({
    queryCache,
    defaultOptions: {
      mutations: always,
      // Nothing is kept for a page that is left: old heartbeats would flash as silence on the way back.
      queries: {
        ...always,
        gcTime: 0,
        refetchOnWindowFocus: false,
        refetchInterval: (query) => (query.meta?.concerns ? REREAD_MS : false),
      },
    },
  });
}

export function SessionProvider({ token, children }: { token: string; children: ReactNode }): ReactNode {
  const [queries] = useState(createQueries);
  const api = useMemo(() => new Shiplock({ url: location.origin, token, retryMs: 3000 }), [token]);
  useEffect(keepTime, []);
  useEffect(() => followFeed(token, queries), [token, queries]);

  const whoami = useQuery(
    {
      queryKey: ['whoami'],
      queryFn: async () => (await Promise.all([api.whoami(), syncClock()]))[0],
      meta: { concerns: () => false },
    },
    queries,
  );
  const principal = whoami.data;
  const session = useMemo(
    () =>
      principal && {
        api,
        principal,
        mayDeploy: principal.role !== 'viewer',
        isAdmin: principal.role === 'admin',
        mayErase: principal.role === 'admin' && coversAll(principal.environments),
        managesTokens:
          principal.role === 'admin' && coversAll(principal.projects) && coversAll(principal.environments),
      },
    [api, principal],
  );
  if (!session)
    return (
      <main className="gate">
        <Pending query={whoami} />
      </main>
    );
  return (
    <QueryClientProvider client={queries}>
      <SessionContext value={session}>{children}</SessionContext>
    </QueryClientProvider>
  );
}
