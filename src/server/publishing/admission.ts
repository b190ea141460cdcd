import { Injectable } from '@nestjs/common';
import { footprint } from '../../runtime/footprint.js';
import type { Caller } from '../http/call.js';
import { Refusal } from '../http/refusal.js';
import { Settings } from '../settings.js';
import { FairQueue } from '../shares/fair-queue.js';
import { SHARED_LIMITS } from '../shares/limits.js';
import { RateLimit } from '../shares/rate-limit.js';
import { overShare, Shares } from '../shares/shares.js';

/** The least that a publish counts as, however small its body is. */
const LEAST_BYTES = 4096;

interface Publish {
  readonly type: 'publish' | 'rollback';
  readonly project: string;
  readonly body: object;
}

/** Decides which publishes are let in at all, and when. Heartbeats and completions never pass through it. */
@Injectable()
export class Admission {
  private readonly rate: RateLimit | undefined;
  private readonly undecided = new Shares(SHARED_LIMITS.undecidedPublishBytes);
  private readonly deciding = new FairQueue(SHARED_LIMITS.decidingPublishBytes);

  constructor(private readonly settings: Settings) {
    if (settings.publishRate > 0) this.rate = new RateLimit(settings.publishRate, settings.publishRate);
  }

  /** Calls `decide` in the token's turn, or refuses. */
  async run<Answer>(
    { principal: { name }, deadline }: Caller,
    { type, project, body }: Publish,
    decide: () => Promise<Answer>,
  ): Promise<Answer> {
    const overloaded = (): Refusal => overShare(name, 'undecided publishes');
    if (!this.undecided.hasRoom(name)) throw overloaded();
    // Rollbacks have an allowance of their own, so that a runaway pipeline cannot keep out its cure.
    if (this.rate?.take(`${name} ${project} ${type}`)) throw this.tooFast(name);

    const amount = Math.max(footprint(body), LEAST_BYTES);
    const release = this.undecided.take(name, amount);
    try {
      return await this.deciding.run(name, decide, { amount, timeout: { deadline, error: overloaded } });
    } finally {
      release();
    }
  }

  private tooFast(token: string): Refusal {
    const detail =
      `The token "${token}" has sent this project more than ${this.settings.publishRate} publishes in a second. ` +
      'Nothing was recorded; try again in a second.';
    return new Refusal('rate_limited', detail, { retryAfterSeconds: 1 });
  }
}
