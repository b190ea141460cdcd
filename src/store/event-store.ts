import type { Database, Queryable } from '../database/database.js';
import { standsFor } from './erased-events.js';
import { followLog, type Log, type Page } from './follow-log.js';
import type { LossDetector } from './loss/loss-detector.js';

/** A point in the log of all streams. Positions rise in commit order but need not be contiguous. */
export type Position = bigint;

/** The position before the first event. */
export const LOG_START: Position = 0n;

export interface NewEvent {
  /** A random UUID, minted once per decision and kept on every resend. */
  readonly id: string;
  readonly type: string;
  /** A JSON object as `JSON.stringify` writes it, so on one line. */
  readonly json: string;
  /** What `json` was written from, which spares this process's followers parsing it. It must never change. */
  readonly body?: unknown;
}

export interface StoredEvent {
  readonly id: string;
  readonly type: string;
  readonly stream: string;
  /** Counts from 0 within the stream. */
  readonly revision: number;
  readonly position: Position;
  /** The parsed `json`. Readers must not change it. */
  readonly body: unknown;
}

/** A stream's last event. The id tells apart two events that had one revision before and after a failover. */
export interface StreamHead {
  readonly revision: number;
  readonly eventId: string | null;
}

export const EMPTY_STREAM: StreamHead = { revision: -1, eventId: null };

export interface Append {
  readonly stream: string;
  readonly expected: StreamHead;
  /** With no events, the append only confirms that `expected` is the head. */
  readonly events: readonly NewEvent[];
  /** The call settles within this time, and the store tries not to write after it. */
  readonly timeoutMs: number;
  /** The `LossDetector`'s epoch when this was decided. Unless that still holds, it fails with `HistoryInDoubtError`. */
  readonly epoch?: number;
}

export type AppendResult = 'confirmed' | 'conflict';

export type LogPage = Page<Position, StoredEvent>;

export const MAX_PAGE_EVENTS = 5000;
/** A page ends with the event that reaches this. */
export const MAX_PAGE_BYTES = 4_000_000;

/** The most that one append may hold, counted as the UTF-8 bytes of its events' JSON. */
export const MAX_APPEND_BYTES = 900_000;

/** An append-only log of streams. A call that the store cannot confirm rejects with `StoreUnavailableError`. */
export abstract class EventStore implements Log<Position, StoredEvent> {
  /** Whether the bytes of erased events remain until an operator starts a scavenge. */
  readonly needsScavenge: boolean = false;

  /**
   * Stores all the events durably or none. Resending an append that was stored is `confirmed` and writes nothing,
   * however far the stream has moved since. Concurrent appends may share a commit; a conflict fails only its own.
   * What is confirmed without a write is as durable as what is written.
   */
  abstract append(append: Append): Promise<AppendResult>;

  /** Up to `limit` events from `fromRevision` on, in order; fewer only at the stream's end. Never stale. */
  abstract read(stream: string, fromRevision: number, limit: number): Promise<StoredEvent[]>;

  /** As `read`, for readers of the past: it never uses the connections that commands wait on. */
  readHistory(stream: string, fromRevision: number, limit: number): Promise<StoredEvent[]> {
    return this.read(stream, fromRevision, limit);
  }

  /** Whether the log still has `event`. A log in the database is asked through `transaction`, so on the same server. */
  async holds({ stream, revision, id }: StoredEvent, _transaction: Queryable): Promise<boolean> {
    return standsFor((await this.read(stream, revision, 1))[0], id);
  }

  /** Leaves only placeholders of a stream's events before the one at `before`. It can be repeated, and then resumes. */
  abstract erase(stream: string, before: number, signal?: AbortSignal): Promise<void>;

  /**
   * Every durable event after `after`, once and in order, then new ones as they commit, until `signal` aborts. A page holds
   * what has arrived since the last was taken, up to a bound, so a slow reader gets larger pages and no backlog
   * in memory. It throws when the store is lost; the reader then follows again from its own checkpoint.
   */
  abstract follow(after: Position, signal: AbortSignal): AsyncIterable<LogPage>;

  async *readBetween(
    after: Position,
    until: Position,
    signal: AbortSignal = new AbortController().signal,
  ): AsyncIterable<LogPage> {
    for await (const page of this.follow(after, signal)) {
      const isLast = page.position >= until;
      yield isLast
        ? { events: page.events.filter(({ position }) => position <= until), position: until }
        : page;
      if (isLast) return;
    }
    signal.throwIfAborted();
  }

  /** The log for an audit: whatever the store holds, even where someone has left it unfit to follow. */
  async *scan(signal?: AbortSignal): AsyncIterable<readonly StoredEvent[]> {
    for await (const { events } of followLog(this, LOG_START, { signal })) yield events;
  }

  /** A position at or after every event acknowledged so far. A follower's pages reach it without delay. */
  abstract head(): Promise<Position>;

  /** The last event of the whole log, unless that is empty or lies far behind those of other applications. */
  abstract newest(): Promise<StoredEvent | undefined>;

  /** Reports each broken connection, after which nothing cached from this store can be trusted. */
  abstract onConnectionLost(listener: () => void): void;

  /** Makes this store remember what it confirms, so that the loss of it can be noticed. A server calls it once. */
  abstract detectLosses(database: Database): LossDetector;

  /** Waits for appends under way, then releases the store's own connections. */
  abstract close(): Promise<void>;
}
