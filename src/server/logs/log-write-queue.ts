import { LIMITS } from '../../contract/index.js';
import type { Caller } from '../http/call.js';
import { FairQueue } from '../shares/fair-queue.js';
import { SHARED_LIMITS } from '../shares/limits.js';
import { overShare, Shares } from '../shares/shares.js';

/** Runs one step of a write when its turn has come. */
export type Enqueue = <Result>(step: () => Promise<Result>) => Promise<Result>;

/**
 * Decides when logs are written. A sender has one write under way at a time, so making that wait slows the sender down,
 * and the backlog stays on its machine.
 */
export class LogWriteQueue {
  private readonly queue = new FairQueue(SHARED_LIMITS.logWrites);
  private readonly unstored = new Shares(SHARED_LIMITS.unstoredLogBytes);

  /** Short writes have a line of their own, so a quiet deploy, or the end of a log, does not wait behind floods. */
  admit<Result>(
    { principal: { name }, deadline }: Caller,
    bytes: number,
    write: (enqueue: Enqueue) => Promise<Result>,
  ): Promise<Result> {
    const line = `${bytes <= LIMITS.logShortWriteBytes ? 'short' : 'long'} ${name}`;
    const timeout = { deadline, error: (): Error => overShare(name, 'writes of deploy logs') };
    const refusal = (): Error => overShare(name, 'memory for deploy logs');
    return this.unstored.hold(line, bytes, refusal, () =>
      write((step) => this.queue.run(line, step, { timeout })),
    );
  }
}
