import { setTimeout as sleep } from 'node:timers/promises';

export const TRUSTED_FOR_MS = 1000;
/** Refreshing ahead of time keeps a busy replica's requests from ever waiting for it. */
const REFRESH_AFTER_MS = 500;

/** After this, no replica starts to use a copy that was read before the call. */
export function untilAllCopiesAreNewer(): Promise<void> {
  // The margin is for timers that fire early, and for machines whose clocks run at slightly different rates.
  return sleep(1.02 * TRUSTED_FOR_MS);
}

/** Keeps a replica's copy of something shared at most a second old, and refreshes it only while it is in use. */
export class FreshCopy {
  private readAt = -Infinity;
  private refreshing: Promise<void> | undefined;

  /** `read` updates the copy, and gives the `performance.now()` as of which it is right. */
  constructor(private readonly read: () => Promise<number>) {}

  /** Nothing if the copy can be used now, else a promise of that. */
  whenFresh(): Promise<void> | undefined {
    const askedAt = performance.now();
    const age = askedAt - this.readAt;
    if (age < REFRESH_AFTER_MS) return undefined;
    if (!this.refreshing) {
      this.refreshing = this.refresh().finally(() => (this.refreshing = undefined));
      // Whoever needs the result gets the failure; a refresh made ahead of time has no one waiting.
      this.refreshing.catch(() => {});
    }
    if (age < TRUSTED_FOR_MS) return undefined;
    // A refresh that was slow to end can be too old itself.
    return this.refreshing.then(() => (askedAt - this.readAt < TRUSTED_FOR_MS ? undefined : this.refresh()));
  }

  /** The copy may be wrong, however young it is. */
  expire(): void {
    this.readAt = -Infinity;
  }

  async refresh(): Promise<void> {
    this.readAt = await this.read();
  }
}
