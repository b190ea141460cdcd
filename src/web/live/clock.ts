import { freshness, report } from './freshness.js';
import { Store, useStore } from './store.js';

const SYNC_EVERY_MS = 5000;

let offsetMs = 0;
let hasSynced = false;

/** The server's time, whatever the browser's clock says. */
export const serverTime = (): number => Math.round(Date.now() + offsetMs);

export const DAY_MS = 86_400_000;

export const daysFromNow = (days: number): string => new Date(serverTime() + days * DAY_MS).toISOString();

const shownTime = new Store(serverTime());

/** The server's time, each second. It stands still while the page is stale: our silence is not a holder's. */
export const useNow = (): number => useStore(shownTime);

function tick(): void {
  if (freshness.get() !== 'stale') shownTime.set(serverTime());
}

/** Also notices a connection that hangs, long before the feed does. */
export async function syncClock(): Promise<void> {
  try {
    const answer = await fetch('/dashboard/time', { signal: AbortSignal.timeout(SYNC_EVERY_MS) });
    const { now } = (await answer.json()) as { now?: number };
    if (now === undefined) return report('clock', false);
    // The answer's travel time is left out, so that an error never makes a holder look more silent than it is.
    offsetMs = now - Date.now();
    if (!hasSynced) shownTime.set(now);
    hasSynced = true;
    report('clock', true);
    tick();
  } catch {
    report('clock', false);
  }
}

export function keepTime(): () => void {
  const syncIfSeen = (): void => void (document.hidden || syncClock());
  const timers = [setInterval(tick, 1000), setInterval(syncIfSeen, SYNC_EVERY_MS)];
  document.addEventListener('visibilitychange', syncIfSeen);
  return () => {
    timers.forEach(clearInterval);
    document.removeEventListener('visibilitychange', syncIfSeen);
  };
}
