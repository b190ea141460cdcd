const TRUSTED_FOR_MS = 1000;
/** Refreshing ahead of time keeps a busy replica's requests from ever waiting for it. */
const REFRESH_AFTER_MS = 500;

/** Keeps a replica's copy of something shared at most a second old, and refreshes it only while it is in use. */
export class FreshCopy {
  private readAt = -Infinity;
  private refreshing: Promise<void> | undefined;

  /** `read` updates the copy, and gives the `performance.now()` as of which it is right. */
  constructor(private readonly read: () => Promise<number>) {}

  /** Nothing if the copy can be used now, else a promise of that. */
  whenFresh(): Promise<void> | undefined {
    const age = performance.now() - this.readAt;
    if (age < REFRESH_AFTER_MS) return undefined;
    if (!this.refreshing) {
      this.refreshing = this.refresh().finally(() => (this.refreshing = undefined));
      // Whoever needs the result gets the failure; a refresh made ahead of time has no one waiting.
      this.refreshing.catch(() => {});
    }
    return age < TRUSTED_FOR_MS ? undefined : this.refreshing;
  }

  /** The copy may be wrong, however young it is. */
  expire(): void {
    this.readAt = -Infinity;
  }

  async refresh(): Promise<void> {
    this.readAt = await this.read();
  }
}
