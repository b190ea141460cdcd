import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { footprint } from '../../runtime/footprint.js';
import type { Caller } from '../http/call.js';
import { Refusal } from '../http/refusal.js';
import { Settings } from '../settings.js';
import { FairQueue } from '../shares/fair-queue.js';
import { SHARED_LIMITS } from '../shares/limits.js';
import { overShare, Shares } from '../shares/shares.js';

/** The least that a publish counts as, however small its body is. */
const LEAST_BYTES = 4096;
const MOST_BUCKETS = 10_000;

interface Bucket {
  tokens: number;
  filledAt: number;
}

interface Publish {
  readonly type: 'publish' | 'rollback';
  readonly project: string;
  readonly body: object;
}

/** Decides which publishes are let in at all, and when. Heartbeats and completions never pass through it. */
@Injectable()
export class Admission {
  private readonly buckets = new LRUCache<string, Bucket>({ max: MOST_BUCKETS });
  private readonly undecided = new Shares(SHARED_LIMITS.undecidedPublishBytes);
  private readonly deciding = new FairQueue(SHARED_LIMITS.decidingPublishBytes);

  constructor(private readonly settings: Settings) {}

  /** Calls `decide` in the token's turn, or refuses. */
  async run<Answer>(
    { principal: { name }, deadline }: Caller,
    { type, project, body }: Publish,
    decide: () => Promise<Answer>,
  ): Promise<Answer> {
    const overloaded = (): Refusal => overShare(name, 'undecided publishes');
    if (!this.undecided.hasRoom(name)) throw overloaded();
    // Rollbacks have an allowance of their own, so that a runaway pipeline cannot keep out its cure.
    if (!this.takeToken(`${name} ${project} ${type}`)) throw this.tooFast(name);

    const amount = Math.max(footprint(body), LEAST_BYTES);
    const release = this.undecided.take(name, amount);
    try {
      return await this.deciding.run(name, decide, { amount, timeout: { deadline, error: overloaded } });
    } finally {
      release();
    }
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

  private tooFast(token: string): Refusal {
    const detail =
      `The token "${token}" has sent this project more than ${this.settings.publishRate} publishes in a second. ` +
      'Nothing was recorded; try again in a second.';
    return new Refusal('rate_limited', detail, { retryAfterSeconds: 1 });
  }
}
