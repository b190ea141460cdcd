import { setImmediate, setTimeout } from 'node:timers/promises';
import PQueue from 'p-queue';

/** Work that is quicker than this holds up no one noticeably. */
const LONG_MS = 5;
const LONGEST_REST_MS = 250;
/** Less text than this is parsed and sent on within about that time. */
const LARGE_RESULT = 256 * 1024;

/**
 * Spaces out searches, which stop this whole process while their rows are made into answers. They go one at a time, and
 * after a long one the next waits as long again, so a heartbeat meets at most one.
 */
export class Pacer {
  private readonly queue = new PQueue({ concurrency: 1 });

  run<Result>(work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve) => {
      void this.queue.add(async () => {
        const startedAt = performance.now();
        const result = work();
        resolve(result);
        await result.catch(() => {});
        // What the caller does with the result counts too.
        await setImmediate();
        const tookMs = performance.now() - startedAt;
        if (tookMs > LONG_MS) await setTimeout(Math.min(tookMs, LONGEST_REST_MS));
      });
    });
  }

  /** For rows that another process has found. Only many bytes of them are worth a turn. */
  async handOver<Row>(rows: Row[]): Promise<Row[]> {
    let length = 0;
    for (const row of rows)
      for (const value of Object.values(row as object)) if (typeof value === 'string') length += value.length;
    return length > LARGE_RESULT ? this.run(() => Promise.resolve(rows)) : rows;
  }
}
