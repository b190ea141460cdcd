import type { Deployment, Shiplock } from '../client/index.js';
import { findBlocker, type LockBlocker } from '../wording/index.js';
import { blockerWithWayOut } from './suggestions.js';

const POLL_MS = 30_000;

/** Finds out now and then who is in the way of a deployment that waits for a lock. */
export class BlockerPoller {
  private askedAt = -Infinity;
  private blocker: LockBlocker | undefined;
  private readonly closing = new AbortController();

  constructor(private readonly shiplock: Shiplock) {}

  /** What is known so far, to put after the reason for waiting. It calls `onPolled` when it has asked again. */
  describe(deployment: Deployment, onPolled: () => void): string {
    if (performance.now() - this.askedAt >= POLL_MS) void this.ask(deployment, onPolled);
    return this.blocker ? `: ${blockerWithWayOut(this.blocker)}` : '';
  }

  close(): void {
    this.closing.abort();
  }

  private async ask(deployment: Deployment, onPolled: () => void): Promise<void> {
    const { signal } = this.closing;
    this.askedAt = performance.now();
    // The wait goes on just as well without this.
    const locks = await this.shiplock.listLocks({ signal, retryMs: 0 }).catch(() => []);
    this.blocker = findBlocker(deployment, locks);
    if (!signal.aborted) onPolled();
  }
}
