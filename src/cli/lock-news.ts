import type { Deployment, Shiplock } from '../client/index.js';
import { findBlocker, type LockBlocker } from '../wording/index.js';
import { blockerWithWayOut } from './suggestions.js';

const ASK_EVERY_MS = 30_000;

/** Finds out now and then who is in the way of a deployment that waits for a lock. */
export class LockNews {
  private askedAt = -Infinity;
  private blocker: LockBlocker | undefined;
  private readonly closing = new AbortController();

  constructor(private readonly shiplock: Shiplock) {}

  /** What is known so far, to put after the reason for waiting. It calls `onNews` when it has asked again. */
  about(deployment: Deployment, onNews: () => void): string {
    if (performance.now() - this.askedAt >= ASK_EVERY_MS) void this.ask(deployment, onNews);
    return this.blocker ? `: ${blockerWithWayOut(this.blocker)}` : '';
  }

  close(): void {
    this.closing.abort();
  }

  private async ask(deployment: Deployment, onNews: () => void): Promise<void> {
    const { signal } = this.closing;
    this.askedAt = performance.now();
    // The wait goes on just as well without this.
    const locks = await this.shiplock.listLocks({ signal, retryMs: 0 }).catch(() => []);
    this.blocker = findBlocker(deployment, locks);
    if (!signal.aborted) onNews();
  }
}
