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
  private sent: readonly Pending[] = [];
  private busy = false;
  private onIdle: (() => void) | undefined;
  private closed: Promise<void> | undefined;
  /** One timer serves all appends, set for the earliest deadline. */
  private timer: NodeJS.Timeout | undefined;
  private timerDueAt = Infinity;
  /** The database's clock less our monotonic one. It errs low, so the database's deadline is never after ours. */
  private clockOffset = Date.now() - performance.now();

  constructor(
    private readonly database: Database,
    private readonly tail: LogTail,
  ) {}

  add(append: Append): Promise<AppendResult> {
    return new Promise((resolve, reject) => {
      if (this.closed) return reject(new StoreUnavailableError('The event store is closed.'));
      const deadline = performance.now() + append.timeoutMs;
      this.waiting.push({ append, deadline, resolve, reject });
      if (deadline < this.timerDueAt) this.setTimer(deadline);
      if (!this.busy) {
        this.busy = true;
        // Requests that have arrived together are all read before then, and so share the commit.
        setImmediate(this.sendNext);
      }
    });
  }

  close(): Promise<void> {
    return (this.closed ??= new Promise<void>((resolve) => {
      if (this.busy) this.onIdle = resolve;
      else resolve();
    }).then(() => clearTimeout(this.timer)));
  }

  private readonly sendNext = (): void => {
    this.sent = this.takeBatch();
    if (this.sent.length === 0) {
      this.busy = false;
      this.onIdle?.();
      return;
    }
    void this.commit(this.sent).then(() => {
      this.sent = [];
      // Waiting for the end of the turn lets those just answered join the next batch.
      setImmediate(this.sendNext);
    });
  };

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
        this.timeOut(pending);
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

  private setTimer(dueAt: number): void {
    clearTimeout(this.timer);
    this.timerDueAt = dueAt;
    this.timer = setTimeout(this.expire, Math.ceil(dueAt - performance.now()));
  }

  private readonly expire = (): void => {
    const now = performance.now();
    let next = Infinity;
    for (const pending of this.sent.concat(this.waiting)) {
      if (pending.deadline <= now) this.timeOut(pending);
      else next = Math.min(next, pending.deadline);
    }
    this.waiting = this.waiting.filter(({ deadline }) => deadline > now);
    this.timerDueAt = Infinity;
    if (next < Infinity) this.setTimer(next);
  };

  private timeOut({ append, reject }: Pending): void {
    const limit = Math.round(append.timeoutMs);
    reject(new StoreUnavailableError(`${this.database.description} did not confirm within ${limit} ms.`));
  }
}
