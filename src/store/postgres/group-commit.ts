import { type Database, DatabaseUnavailableError } from '../../database/database.js';
import { HistoryInDoubtError, StoreUnavailableError } from '../errors.js';
import { type Append, type AppendResult } from '../event-store.js';
import { appendBatch, sizeOf } from './append-batch.js';
import type { LogTail } from './log-tail.js';
import type { PostgresLossDetector } from './postgres-loss-detector.js';
import { asStoreError } from './store-error.js';

const MAX_BATCH_APPENDS = 1000;
const MAX_BATCH_SIZE = 2_000_000;

interface Pending {
  readonly append: Append;
  /** On the monotonic clock. */
  readonly deadline: number;
  readonly resolve: (result: AppendResult) => void;
  readonly reject: (error: unknown) => void;
}

/** Sends one commit at a time, holding every append that arrived while the one before was under way. */
export class GroupCommit {
  detector: PostgresLossDetector | undefined;
  private waiting: Pending[] = [];
  private sending: Promise<void> | undefined;
  private isClosed = false;
  /** The database's clock less our monotonic one. It errs low, so the database's deadline is never after ours. */
  private clockOffset = Date.now() - performance.now();

  constructor(
    private readonly database: Database,
    private readonly tail: LogTail,
  ) {}

  add(append: Append): Promise<AppendResult> {
    if (this.isClosed) return Promise.reject(new StoreUnavailableError('The event store is closed.'));
    const { timeoutMs } = append;
    let timer: NodeJS.Timeout;
    return new Promise<AppendResult>((resolve, reject) => {
      timer = setTimeout(() => reject(this.timeoutError(timeoutMs)), timeoutMs);
      this.waiting.push({ append, deadline: performance.now() + timeoutMs, resolve, reject });
      this.sending ??= this.sendAll();
    }).finally(() => clearTimeout(timer));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.sending;
  }

  private async sendAll(): Promise<void> {
    for (;;) {
      // Requests that have arrived together, and those just answered, join the batch by then.
      await new Promise((resume) => setImmediate(resume));
      const batch = this.takeBatch();
      if (batch.length === 0) break;
      await this.commit(batch);
    }
    this.sending = undefined;
  }

  /** The oldest waiting appends that fit in a batch, one per stream. */
  private takeBatch(): Pending[] {
    const now = performance.now();
    const batch: Pending[] = [];
    const later: Pending[] = [];
    const streams = new Set<string>();
    let size = 0;
    for (const pending of this.waiting) {
      const { append } = pending;
      if (pending.deadline <= now) {
        pending.reject(this.timeoutError(append.timeoutMs));
      } else if (this.isInDoubt(append)) {
        pending.reject(new HistoryInDoubtError());
      } else if (batch.length === MAX_BATCH_APPENDS || size >= MAX_BATCH_SIZE || streams.has(append.stream)) {
        later.push(pending);
      } else {
        batch.push(pending);
        streams.add(append.stream);
        size += sizeOf(append);
      }
    }
    this.waiting = later;
    return batch;
  }

  private async commit(batch: readonly Pending[]): Promise<void> {
    const appends = batch.map(({ append }) => append);
    const deadline = batch.reduce((earliest, pending) => Math.min(earliest, pending.deadline), Infinity);
    const before = this.tail.mark();
    const checked = this.detector?.checked;
    const sendLater = (): void => void (this.waiting = batch.concat(this.waiting));
    if (appends.some((append) => this.isInDoubt(append))) return sendLater();
    try {
      const reply = await appendBatch(this.database.urgent, appends, deadline + this.clockOffset, checked);
      const { log_head, clock, unwritten, replayed } = reply;
      this.clockOffset = clock - performance.now();
      if (reply.history_changed) this.detector?.doubt();
      // Nothing was written: it is too late for one of them, or the history is in doubt. The others go again.
      if (log_head === null) return sendLater();
      const stored = unwritten ? appends.filter(({ stream }) => !unwritten.includes(stream)) : appends;
      if (checked) {
        const position = stored.reduce((last, { events }) => last + events.length, log_head);
        this.detector?.noteConfirmed(checked, { position, id: reply.last_id }, clock);
      }
      this.tail.observe(before, log_head, stored);
      for (const { append, resolve } of batch) {
        const isConflict = unwritten?.includes(append.stream) && !replayed?.includes(append.stream);
        resolve(isConflict ? 'conflict' : 'confirmed');
      }
    } catch (error) {
      if (batch.length > 1 && !(error instanceof DatabaseUnavailableError)) {
        // One malformed append must not fail the others: halve the batch until it stands alone.
        await this.commit(batch.slice(0, batch.length >> 1));
        await this.commit(batch.slice(batch.length >> 1));
        return;
      }
      const failure = asStoreError(error);
      for (const { reject } of batch) reject(failure);
    }
  }

  private isInDoubt({ epoch }: Append): boolean {
    return epoch !== undefined && epoch !== this.detector?.epoch;
  }

  private timeoutError(ms: number): Error {
    return new StoreUnavailableError(
      `${this.database.description} did not confirm within ${Math.round(ms)} ms.`,
    );
  }
}
