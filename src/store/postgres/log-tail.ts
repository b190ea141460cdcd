import type { Alarm } from '../../runtime/alarm.js';
import { type Append, MAX_PAGE_BYTES, MAX_PAGE_EVENTS, type StoredEvent } from '../event-store.js';
import { eventsOf, sizeOf } from './append-batch.js';

/** What was known when a question was sent to the database. */
export interface Mark {
  readonly epoch: number;
  readonly head: number;
  readonly at: number;
}

export interface Follower {
  readonly alarm: Alarm;
  position: number;
}

/** One of this process's commits. It holds the positions after `after`, up to `last`. */
interface Commit {
  readonly after: number;
  readonly last: number;
  readonly size: number;
  readonly events: readonly StoredEvent[];
}

/**
 * What this process knows of the end of the log: its position, and up to a page of the latest events if they
 * were written here. Positions have no gaps, so a follower that these events continue needs no query.
 */
export class LogTail {
  head = 0;
  /** When `head` was last known to be the log's true end, on the monotonic clock. */
  confirmedAt = -Infinity;
  /** Rises whenever what was known can no longer be trusted. */
  epoch = 0;
  readonly followers = new Set<Follower>();
  private commits: Commit[] = [];
  private size = 0;

  constructor(private readonly onReset: () => void) {}

  mark(): Mark {
    return { epoch: this.epoch, head: this.head, at: performance.now() };
  }

  /** Takes in an answer to a question sent at `asked`: the log ended at `head`, and `stored` was then added. */
  observe(asked: Mark, head: number, stored: readonly Append[] = []): void {
    if (asked.epoch !== this.epoch) return;
    // The log has shrunk: behind a pooler, the server can change without any connection of ours breaking.
    if (head < asked.head) return this.reset();
    const events = stored
      .flatMap(eventsOf)
      .map(({ stream, revision, id, type, json, body = JSON.parse(json) as unknown }, index) => {
        const position = BigInt(head + 1 + index);
        return { stream, revision, id, type, body, position };
      });
    const last = head + events.length;
    const size = stored.reduce((sum, append) => sum + sizeOf(append), 0);
    if (last > head) this.keep({ after: head, last, size, events });
    this.confirmedAt = Math.max(this.confirmedAt, asked.at);
    if (last > this.head) {
      this.head = last;
      this.wakeFollowers();
    }
  }

  /** The kept events after `position`, or nothing unless they start right after it. */
  eventsAfter(position: number): StoredEvent[] | undefined {
    const first = this.commits.findLastIndex(({ after }) => after === position);
    return first < 0 ? undefined : this.commits.slice(first).flatMap(({ events }) => events);
  }

  reset(): void {
    this.epoch++;
    this.head = 0;
    this.confirmedAt = -Infinity;
    this.dropCommits();
    this.wakeFollowers();
    this.onReset();
  }

  private keep(commit: Commit): void {
    if (this.commits.at(-1)?.last !== commit.after) this.dropCommits();
    this.commits.push(commit);
    this.size += commit.size;
    const seenByAll = Math.min(...[...this.followers].map(({ position }) => position));
    for (let oldest = this.commits[0]; oldest; oldest = this.commits[0]) {
      const fits = commit.last - oldest.after <= MAX_PAGE_EVENTS && this.size <= MAX_PAGE_BYTES;
      if (fits && oldest.last > seenByAll) break;
      this.size -= oldest.size;
      this.commits.shift();
    }
  }

  private dropCommits(): void {
    this.commits = [];
    this.size = 0;
  }

  private wakeFollowers(): void {
    for (const { alarm } of this.followers) alarm.ring();
  }
}
