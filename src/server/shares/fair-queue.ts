import type { SharedLimit } from './limits.js';
import { Shares } from './shares.js';

/** A request that has waited until this long before its deadline is refused, since it could hardly be done in time. */
const LEAST_TIME_MS = 1500;

export interface QueueOptions {
  /** How much of the limit the work holds. Default 1. */
  readonly amount?: number;
  /** When the request must have been answered, and what to throw if its turn does not come in time for that. */
  readonly timeout?: { readonly deadline: number; readonly error: () => Error };
}

/**
 * Runs each token's work within its share of a limit. The rest waits in a line for each token, and the lines take turns,
 * so the length of one token's line delays no other token.
 */
export class FairQueue {
  private readonly shares: Shares;
  /** In the order of their turns. Calling an entry starts its work. */
  private readonly lines = new Map<string, Set<() => void>>();

  /** A token also waits while `mayStart` says no. Call `startWaiting` when that may have changed. */
  constructor(
    limit: SharedLimit,
    private readonly mayStart: (token: string) => boolean = () => true,
  ) {
    this.shares = new Shares(limit);
  }

  async run<Result>(token: string, work: () => Promise<Result>, options: QueueOptions = {}): Promise<Result> {
    const release =
      !this.lines.has(token) && this.hasRoom(token)
        ? this.shares.take(token, options.amount)
        : await this.waitInLine(token, options);
    try {
      return await work();
    } finally {
      release();
      this.startWaiting();
    }
  }

  startWaiting(): void {
    // A line that is served goes to the back, where this loop meets it again.
    for (const [token, line] of this.lines) {
      if (this.shares.isFull) return;
      if (!this.hasRoom(token)) continue;
      const [start] = line;
      start?.();
      if (this.lines.delete(token)) this.lines.set(token, line);
    }
  }

  private hasRoom(token: string): boolean {
    return this.shares.hasRoom(token) && this.mayStart(token);
  }

  private waitInLine(token: string, { amount, timeout }: QueueOptions): Promise<() => void> {
    return new Promise((resolve, reject) => {
      const line = this.lines.get(token) ?? new Set();
      const leave = (): void => {
        clearTimeout(timer);
        line.delete(start);
        if (line.size === 0) this.lines.delete(token);
      };
      const start = (): void => {
        leave();
        resolve(this.shares.take(token, amount));
      };
      const timer =
        timeout &&
        setTimeout(
          () => {
            leave();
            reject(timeout.error());
          },
          Math.max(Math.floor(timeout.deadline - LEAST_TIME_MS - performance.now()), 0),
        );
      this.lines.set(token, line.add(start));
    });
  }
}
