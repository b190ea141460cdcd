import type { Query, QueryClient } from '@tanstack/react-query';
import { apiToken } from '../session/token.js';
import { serverTime } from './clock.js';
import { FEED_CHANNEL, type FeedNews } from './feed-news.js';
import workerUrl from './feed.worker.ts?worker&url';
import { report } from './freshness.js';
import { forgetHeartbeats, noteHeartbeats } from './liveness.js';

declare module '@tanstack/react-query' {
  interface Register {
    queryMeta: {
      /** Whether an event of a project can change the answer. Without it, the feed is ignored. */
      concerns?: (project: string) => boolean;
      /** Whether only another read can tell if the answer still holds. */
      isInDoubt?: (answer: unknown, now: number) => boolean;
    };
  }
}

const LEAST_REST_MS = 1000;
/** A slow read rests this many times as long as it took. */
const REST_FACTOR = 5;

// Some phones have no shared workers. They also run one tab at a time.
const worker = 'SharedWorker' in globalThis ? new SharedWorker(workerUrl).port : new Worker(workerUrl);

/** Reads again what the feed says has changed: at most once a second, however many events come. */
export function followFeed(token: string, queries: QueryClient): () => void {
  const outdated = new Set<Query>();
  const resting = new Set<Query>();
  let wasConnected: boolean | undefined;

  const refresh = async (query: Query): Promise<void> => {
    resting.add(query);
    const startedAt = performance.now();
    await queries.refetchQueries({ queryKey: query.queryKey, exact: true, type: 'active' });
    const restMs = Math.max(LEAST_REST_MS, REST_FACTOR * (performance.now() - startedAt));
    setTimeout(() => resting.delete(query), restMs);
  };
  const active = (): Query[] => queries.getQueryCache().findAll({ type: 'active' });
  const timer = setInterval(() => {
    if (document.hidden) return;
    for (const query of active()) {
      const { data, fetchStatus } = query.state;
      if (data && fetchStatus === 'idle' && query.meta?.isInDoubt?.(data, serverTime())) outdated.add(query);
    }
    for (const query of outdated) {
      // A read under way may have begun before the event, so it does not count.
      if (resting.has(query) || query.state.fetchStatus !== 'idle') continue;
      outdated.delete(query);
      void refresh(query);
    }
  }, 100);

  const channel = new BroadcastChannel(FEED_CHANNEL);
  channel.onmessage = ({ data: news }: MessageEvent<FeedNews | null>) => {
    if (!news) return;
    const { connected, projects, heartbeats } = news;
    const allChanged = connected !== wasConnected || projects.has(null);
    if (connected && !wasConnected) forgetHeartbeats();
    wasConnected = connected;
    report('feed', connected);
    noteHeartbeats(heartbeats);
    const changed = [...projects] as string[];
    for (const query of active()) {
      const concerns = query.meta?.concerns;
      if (concerns && (allChanged || changed.some(concerns))) outdated.add(query);
    }
  };
  worker.postMessage(token);
  // Asked through the worker's port, the answer could come before this tab has joined the channel.
  channel.postMessage(null);

  return () => {
    // Other tabs need the feed for as long as they are signed in.
    if (apiToken.get() === null) worker.postMessage(null);
    channel.close();
    clearInterval(timer);
  };
}
