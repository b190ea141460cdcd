import type { Database, Queryable } from '../../database/database.js';
import { Alarm } from '../../runtime/alarm.js';
import { oncePerTurn } from '../../runtime/once-per-turn.js';
import { StoreUnavailableError } from '../errors.js';
import {
  type Append,
  type AppendResult,
  EMPTY_STREAM,
  EventStore,
  type LogPage,
  type Position,
  type StoredEvent,
} from '../event-store.js';
import type { LossDetector } from '../loss/loss-detector.js';
import { eraseEvents } from './erase-events.js';
import { GroupCommit } from './group-commit.js';
import { type Follower, LogTail } from './log-tail.js';
import { PostgresLossDetector } from './postgres-loss-detector.js';
import { readHead, readLog, readNewest, readStream, scanLog } from './queries.js';

/** How late an idle follower may be in seeing another replica's events. */
const POLL_INTERVAL_MS = 100;

/** No stream has this name. Confirming that it is empty confirms the log up to its end. */
const CONFIRM_LOG: Append = { stream: '$log', expected: EMPTY_STREAM, events: [], timeoutMs: 3000 };

export interface ReadingOptions {
  /** Follows the log without waiting for a synchronous standby, as a backup must when the standby is away. */
  readonly readsUnreplicated?: boolean | undefined;
}

/** The event store in a table, on a PostgreSQL server or the embedded one. The caller owns the database. */
export class PostgresEventStore extends EventStore {
  private readonly listeners: (() => void)[] = [];
  private readonly tail = new LogTail(() => this.listeners.forEach((listener) => listener()));
  private readonly commits: GroupCommit;
  private readonly sharedHead = oncePerTurn(() => this.queryHead());
  private poll: Promise<unknown> | undefined;

  constructor(
    private readonly database: Database,
    private readonly options: ReadingOptions = {},
  ) {
    super();
    this.commits = new GroupCommit(database, this.tail);
    database.onConnectionLost(() => this.tail.reset());
  }

  append(append: Append): Promise<AppendResult> {
    return this.commits.add(append);
  }

  read(stream: string, fromRevision: number, limit: number): Promise<StoredEvent[]> {
    return readStream(this.database.urgent, stream, fromRevision, limit);
  }

  override readHistory(stream: string, fromRevision: number, limit: number): Promise<StoredEvent[]> {
    return readStream(this.database.searches, stream, fromRevision, limit);
  }

  override async holds({ stream, revision, id }: StoredEvent, transaction: Queryable): Promise<boolean> {
    return (await readStream(transaction, stream, revision, 1))[0]?.id === id;
  }

  erase(stream: string, before: number, signal?: AbortSignal): Promise<void> {
    return eraseEvents(this.database, stream, before, signal);
  }

  async *follow(after: Position, signal: AbortSignal): AsyncIterable<LogPage> {
    const { tail } = this;
    const { epoch } = tail;
    const follower: Follower = { alarm: new Alarm(), position: Number(after) };
    tail.followers.add(follower);
    try {
      while (!signal.aborted) {
        if (tail.epoch !== epoch) {
          throw new StoreUnavailableError(`The connection to ${this.database.description} was lost.`);
        }
        const { position } = follower;
        if (position < tail.head) {
          const events = tail.eventsAfter(position) ?? (await readLog(this.database, position, tail.head));
          if (events[0]?.position !== BigInt(position + 1)) {
            tail.reset();
            throw new StoreUnavailableError(
              `${this.database.description} lacks the event at ${position + 1}.`,
            );
          }
          follower.position += events.length;
          yield { events, position: BigInt(follower.position) };
        } else {
          // Every append's answer tells where the log ends, so a busy replica never polls.
          const untilPoll = tail.confirmedAt + POLL_INTERVAL_MS - performance.now();
          if (untilPoll >= 1) await follower.alarm.wait(Math.ceil(untilPoll), signal);
          else await (this.poll ??= this.head().finally(() => (this.poll = undefined)));
        }
      }
    } finally {
      tail.followers.delete(follower);
    }
  }

  override async *scan(signal?: AbortSignal): AsyncIterable<readonly StoredEvent[]> {
    for await (const page of scanLog(this.database, await this.head())) {
      signal?.throwIfAborted();
      yield page;
    }
  }

  head(): Promise<Position> {
    return this.sharedHead();
  }

  private async queryHead(): Promise<Position> {
    const asked = this.tail.mark();
    const { position, needsStandby } = await readHead(this.database);
    // Followers go as far as the tail, so it takes in no event that a failover could still take back.
    if (needsStandby && position > this.tail.head && !this.options.readsUnreplicated)
      await this.commits.add(CONFIRM_LOG);
    else this.tail.observe(asked, position);
    return BigInt(position);
  }

  detectLosses(): LossDetector {
    return (this.commits.detector ??= new PostgresLossDetector(this.database, () => this.tail.reset()));
  }

  newest(): Promise<StoredEvent | undefined> {
    return readNewest(this.database.urgent);
  }

  onConnectionLost(listener: () => void): void {
    this.listeners.push(listener);
  }

  close(): Promise<void> {
    return this.commits.close();
  }
}
