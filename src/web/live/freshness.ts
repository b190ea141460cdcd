import { Store } from './store.js';

export type Freshness = 'connecting' | 'live' | 'stale';
type Source = 'feed' | 'clock' | 'reads';

const working = new Map<Source, boolean>();

/** Whether what the page shows can be trusted. */
export const freshness = new Store<Freshness>('connecting');

export function report(source: Source, works: boolean): void {
  working.set(source, works);
  const isStale = [...working.values()].includes(false);
  freshness.set(isStale ? 'stale' : working.has('feed') ? 'live' : 'connecting');
}
