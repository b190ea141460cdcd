import { Injectable } from '@nestjs/common';
import { ViewRunner } from '../../../projections/runner.js';
import { byDeadline } from '../deadline.js';
import type { Caller } from '../http/endpoint.js';
import { FairQueue } from './fair-queue.js';
import { SHARED_LIMITS } from './limits.js';
import { overShare } from './shares.js';
import { UnreadAnswers } from './unread-answers.js';

/** Runs the reads whose cost is up to the caller, a few for each token, and none for one that leaves its answers unread. */
@Injectable()
export class Reads {
  private readonly queue: FairQueue;
  private readonly exports = new FairQueue(SHARED_LIMITS.exports);

  constructor(
    private readonly views: ViewRunner,
    private readonly unread: UnreadAnswers,
  ) {
    this.queue = new FairQueue(SHARED_LIMITS.reads, (token) => unread.hasRoom(token));
    unread.onTaken(() => this.queue.startWaiting());
  }

  /** Calls `read` in the token's turn, with the views level with the log. */
  async run<Answer>({ principal: { name }, deadline }: Caller, read: () => Promise<Answer>): Promise<Answer> {
    // Any number of reads can wait for the views together, so that takes no turn.
    await byDeadline(this.views.catchUp(), deadline);
    const error = (): Error =>
      overShare(name, this.unread.hasRoom(name) ? 'reads' : 'memory for unread answers');
    return this.queue.run(name, read, { timeout: { deadline, error } });
  }

  /** Opens an export and has `send` pass it on. Making each piece of it counts as a read. */
  export(
    caller: Caller,
    open: () => Promise<AsyncIterable<string>>,
    send: (text: AsyncIterable<string>) => Promise<void>,
  ): Promise<void> {
    const { principal, deadline } = caller;
    const error = (): Error => overShare(principal.name, 'open exports');
    const openAndSend = async (): Promise<void> =>
      send(this.inTurns(principal.name, await byDeadline(this.run(caller, open), deadline)));
    return this.exports.run(principal.name, openAndSend, { timeout: { deadline, error } });
  }

  private async *inTurns(token: string, text: AsyncIterable<string>): AsyncGenerator<string> {
    const pieces = text[Symbol.asyncIterator]();
    for (let piece; !(piece = await this.queue.run(token, () => pieces.next())).done;) yield piece.value;
  }
}
