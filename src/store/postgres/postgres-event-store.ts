import type { Database } from '../../database/database.js';
import { Alarm } from '../../runtime/alarm.js';
import {
  EventStore,
  StoreUnavailableError,
  type Append,
  type AppendResult,
  type LogPage,
  type Position,
  type StoredEvent,
} from '../event-store.js';
import { GroupCommit } from './group-commit.js';
import { LogTail, type Follower } from './log-tail.js';
import { readHead, readLog, readStream } from './queries.js';

/** How late an idle follower may be in seeing another replica's events. */
const POLL_INTERVAL_MS = 100;

/** The event store in a table, on a PostgreSQL server or the embedded one. The caller owns the database. */
export class PostgresEventStore extends EventStore {
  private readonly listeners: (() => void)[] = [];
  private readonly tail = new LogTail(() => this.listeners.forEach((listener) => listener()));
  private readonly commits: GroupCommit;
  private nextHead: Promise<Position> | undefined;
  private poll: Promise<unknown> | undefined;

  constructor(private readonly database: Database) {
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
          const events = tail.eventsAfter(position) ?? (await readLog(this.database, position));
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

  /** Callers in one turn of the event loop share a query. One already sent might miss what they have seen. */
  head(): Promise<Position> {
    return (this.nextHead ??= new Promise((resolve) => setImmediate(resolve)).then(async () => {
      this.nextHead = undefined;
      const asked = this.tail.mark();
      const head = await readHead(this.database);
      this.tail.observe(asked, head);
      return BigInt(head);
    }));
  }

  onConnectionLost(listener: () => void): void {
    this.listeners.push(listener);
  }

  close(): Promise<void> {
    return this.commits.close();
  }
}
