import { Refusal } from '../http/refusal.js';
import type { SharedLimit } from './limits.js';

/**
 * Counts what each token holds of one limit. A token's share shrinks as the others fill the total, so one that is
 * alone gets all of `perToken`, and none can take the last of what the others have left.
 */
export class Shares {
  private readonly held = new Map<string, number>();
  private heldInAll = 0;

  constructor(private readonly limit: SharedLimit) {}

  get isFull(): boolean {
    return this.heldInAll >= this.limit.total;
  }

  /** It does not ask how much is wanted, so that a large item is never kept out for good. */
  hasRoom(token: string): boolean {
    const { perToken, total } = this.limit;
    const held = this.held.get(token) ?? 0;
    return held * total < perToken * (total - (this.heldInAll - held));
  }

  /** Gives the function that returns what was taken. Call that exactly once. */
  take(token: string, amount = 1): () => void {
    this.add(token, amount);
    return () => this.add(token, -amount);
  }

  /** Holds `amount` for the length of `work`, or throws what `refusal` gives if the token has no room. */
  async hold<Result>(
    token: string,
    amount: number,
    refusal: () => Error,
    work: () => Promise<Result>,
  ): Promise<Result> {
    if (!this.hasRoom(token)) throw refusal();
    const release = this.take(token, amount);
    try {
      return await work();
    } finally {
      release();
    }
  }

  private add(token: string, amount: number): void {
    const held = (this.held.get(token) ?? 0) + amount;
    if (held === 0) this.held.delete(token);
    else this.held.set(token, held);
    this.heldInAll += amount;
  }
}

/** `what` is a plural, such as "open feeds". */
export function overShare(token: string, what: string, retryAfterSeconds = 1): Refusal {
  return new Refusal(
    'rate_limited',
    `The token "${token}" has used up its share of this server's ${what}. Nothing was done; try again shortly.`,
    { retryAfterSeconds },
  );
}
