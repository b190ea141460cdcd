import { LRUCache } from 'lru-cache';

const MOST_BUCKETS = 10_000;

/** A token bucket for each key: `burst` at once, and then `perSecond`. No step of the clock fills or empties it. */
export class RateLimit {
  private readonly buckets = new LRUCache<string, { tokens: number; filledAt: number }>({
    max: MOST_BUCKETS,
  });

  constructor(
    private readonly burst: number,
    private readonly perSecond: number,
  ) {}

  /** Takes one and gives 0, or else gives the seconds until there is one. */
  take(key: string): number {
    const now = performance.now();
    const bucket = this.buckets.get(key) ?? { tokens: this.burst, filledAt: now };
    const tokens = Math.min(this.burst, bucket.tokens + ((now - bucket.filledAt) / 1000) * this.perSecond);
    if (tokens < 1) return Math.ceil((1 - tokens) / this.perSecond);
    this.buckets.set(key, { tokens: tokens - 1, filledAt: now });
    return 0;
  }
}
