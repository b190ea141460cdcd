import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Refusal } from '../http/refusal.js';
import { Settings } from '../settings.js';

/** More undecided publishes than this would delay the heartbeats that queue among them. */
const MOST_UNDECIDED = 2048;
const MOST_BUCKETS = 10_000;

interface Bucket {
  tokens: number;
  filledAt: number;
}

/** Decides which publishes are let in at all. Heartbeats and completions never pass through it. */
@Injectable()
export class Admission {
  private readonly buckets = new LRUCache<string, Bucket>({ max: MOST_BUCKETS });
  private undecided = 0;

  constructor(private readonly settings: Settings) {}

  /** Gives a refusal, or lets the request in: then call `leave` once it is decided. */
  enter(bucket: string): Refusal | undefined {
    if (this.undecided >= MOST_UNDECIDED) return tooMany('This server is overloaded');
    if (!this.takeToken(bucket))
      return tooMany(`This project has sent more than ${this.settings.publishRate} publishes in a second`);
    this.undecided++;
    return undefined;
  }

  leave(): void {
    this.undecided--;
  }

  private takeToken(name: string): boolean {
    const rate = this.settings.publishRate;
    if (rate === 0) return true;
    const now = performance.now();
    const bucket = this.buckets.get(name) ?? { tokens: rate, filledAt: now };
    const tokens = Math.min(rate, bucket.tokens + ((now - bucket.filledAt) / 1000) * rate);
    if (tokens < 1) return false;
    this.buckets.set(name, { tokens: tokens - 1, filledAt: now });
    return true;
  }
}

function tooMany(why: string): Refusal {
  return new Refusal('rate_limited', `${why}. Nothing was recorded; try again in a second.`, {
    retryAfterSeconds: 1,
  });
}
