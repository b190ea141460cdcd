import { LRUCache } from 'lru-cache';
import type { Database } from '../../database/database.js';
import { HistoryInDoubtError, StoreUnavailableError } from '../errors.js';
import {
  type Append,
  type AppendResult,
  EMPTY_STREAM,
  EventStore,
  LOG_START,
  type LogPage,
  type Position,
  type StoredEvent,
} from '../event-store.js';
import type { LossDetector } from '../loss/loss-detector.js';
import type { Address } from './address.js';
import { appendEvents, readForwards, readLast, readLogEnd } from './calls.js';
import { type Attempt, Connection } from './connection.js';
import { Erasures } from './erasures.js';
import { EventStoreDbLossDetector } from './eventstoredb-loss-detector.js';
import { readState, RESTORE_AGAIN, writeMarker } from './markers.js';
import { Namespace } from './namespace.js';
import type { NodeClient } from './node-client.js';
import { packPosition } from './positions.js';
import { CHECKPOINT_EVENTS, subscribe } from './subscription.js';

/** A follower's last checkpoint lies at most two intervals behind the log's end: one catching up, one live. */
const HEAD_SEARCH_EVENTS = 3 * CHECKPOINT_EVENTS;
const NEWEST_SEARCH_EVENTS = 4096;

export class EventStoreDbStore extends EventStore {
  override readonly needsScavenge = true;
  private readonly erasures: Erasures;
  private readonly connection: Connection;
  private readonly namespace: Namespace;
  private readonly appending = new Set<Promise<unknown>>();
  /** By stream, the revision and id of an event that this link has confirmed. */
  private readonly confirmed = new LRUCache<string, { revision: number; id: string }>({ max: 20_000 });
  private lastSearch: { endId: string; head: Position } | undefined;
  private identity: string | undefined;
  private origin = LOG_START;
  private detector: EventStoreDbLossDetector | undefined;
  private readonly listeners: (() => void)[] = [];

  constructor(readonly address: Address) {
    super();
    this.namespace = new Namespace(address.namespace);
    this.connection = new Connection(address, (attempt) => this.admit(attempt));
    this.erasures = new Erasures(this.connection, this.namespace);
    this.connection.onLost(() => {
      this.reset();
      this.detector?.linkLost();
    });
  }

  /** The store's identity, if it has one. From then on, no other store is accepted at this address. */
  async identify(): Promise<string | undefined> {
    await this.connection.call((attempt) => this.admit(attempt));
    return this.identity;
  }

  /** Gives the store an identity unless it has one, and returns the one that holds. */
  async create(): Promise<string> {
    if (!(await this.identify()))
      await this.connection.call((attempt) => writeMarker(attempt, this.namespace, 'StoreCreated'));
    return (await this.identify())!;
  }

  async append(append: Append): Promise<AppendResult> {
    const { epoch, events } = append;
    const isInDoubt = (): boolean => epoch !== undefined && epoch !== this.detector?.epoch;
    if (isInDoubt()) throw new HistoryInDoubtError();
    const call = this.connection.call(async (attempt) => {
      // A call is repeated on a new link when the leader changes.
      if (isInDoubt()) return undefined;
      return events.length > 0 ? this.write(attempt, append) : this.confirmHead(attempt, append);
    }, append.timeoutMs);
    this.appending.add(call);
    try {
      const result = await call;
      if (!result || isInDoubt())
        throw new StoreUnavailableError(`${this.address.label} may have changed during an append.`);
      return result;
    } finally {
      this.appending.delete(call);
    }
  }

  async read(stream: string, fromRevision: number, limit: number): Promise<StoredEvent[]> {
    const found = await this.connection.call(async (attempt) => {
      const records = await readForwards(attempt, this.namespace.qualify(stream), fromRevision, limit);
      const events = records.map((record) => this.namespace.toStored(record));
      const last = events.at(-1);
      if (last) this.confirmed.set(stream, { revision: last.revision, id: last.id });
      return events;
    });
    return this.erasures.fillRead(found, fromRevision, limit);
  }

  erase(stream: string, before: number, signal?: AbortSignal): Promise<void> {
    return this.erasures.erase(stream, before, signal);
  }

  follow(after: Position, signal: AbortSignal): AsyncIterable<LogPage> {
    return this.connection.stream((client, ended) => this.pages(client, after, ended), signal);
  }

  /**
   * Our newest event. If others have written many since, it is one of theirs that is old enough for every
   * follower's checkpoints to have passed it, so the search stays short on any log.
   */
  head(): Promise<Position> {
    return this.connection.call(async (attempt) => {
      const [end] = await readLogEnd(attempt, 1);
      if (!end) return LOG_START;
      if (this.namespace.owns(end)) return packPosition(end.position!);
      if (end.id === this.lastSearch?.endId) return this.lastSearch.head;

      const recent = await readLogEnd(attempt, HEAD_SEARCH_EVENTS);
      const found = recent.find((event) => this.namespace.owns(event)) ?? recent[HEAD_SEARCH_EVENTS - 1];
      const head = found ? packPosition(found.position!) : LOG_START;
      this.lastSearch = { endId: end.id, head };
      return head;
    });
  }

  newest(): Promise<StoredEvent | undefined> {
    return this.connection.call(async (attempt) => {
      for (const count of [HEAD_SEARCH_EVENTS, NEWEST_SEARCH_EVENTS]) {
        const found = (await readLogEnd(attempt, count)).find((event) => this.namespace.owns(event));
        if (found) return this.namespace.toStored(found);
      }
      return undefined;
    });
  }

  onConnectionLost(listener: () => void): void {
    this.listeners.push(listener);
  }

  detectLosses(database: Database): LossDetector {
    return (this.detector ??= new EventStoreDbLossDetector(database, this.connection, this.namespace, () =>
      this.reset(),
    ));
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.appending);
    this.connection.close();
  }

  private reset(): void {
    this.confirmed.clear();
    this.erasures.forget();
    for (const listener of this.listeners) listener();
  }

  private async admit(attempt: Attempt): Promise<void> {
    const { label } = this.address;
    const { identity, origin, restoreUnfinished } = await readState(attempt, this.namespace);
    if (restoreUnfinished) {
      throw new StoreUnavailableError(
        `${label} holds a restore that has not finished. Is it no longer running? ${RESTORE_AGAIN}`,
      );
    }
    this.identity ??= identity;
    if (identity !== this.identity) {
      throw new StoreUnavailableError(`${label} has been emptied or replaced since this process started.`);
    }
    this.origin = origin;
  }

  private async write(attempt: Attempt, append: Append): Promise<AppendResult> {
    const { stream, expected, events } = append;
    if (!(await this.holdsExpectedEvent(attempt, append))) return 'conflict';
    const position = await appendEvents(attempt, {
      stream: this.namespace.qualify(stream),
      revision: expected.revision,
      events,
    });
    if (position === 'conflict') return 'conflict';
    const last = { revision: expected.revision + events.length, id: events.at(-1)!.id };
    this.confirmed.set(stream, last);
    if (position) this.detector?.noteConfirmed({ stream, ...last, position });
    else if (this.detector) await this.readStreamEnd(attempt, stream);
    return 'confirmed';
  }

  /** The server compares only revisions. An event never changes, so its id needs checking just once. */
  private async holdsExpectedEvent(attempt: Attempt, { stream, expected }: Append): Promise<boolean> {
    if (expected.revision === EMPTY_STREAM.revision) return true;
    const known = this.confirmed.get(stream);
    if (known?.revision === expected.revision) return known.id === expected.eventId;
    const [event] = await readForwards(attempt, this.namespace.qualify(stream), expected.revision, 1);
    return event?.id === expected.eventId;
  }

  private async confirmHead(attempt: Attempt, { stream, expected }: Append): Promise<AppendResult> {
    const last = await this.readStreamEnd(attempt, stream);
    const matches = (last?.revision ?? -1) === expected.revision && (last?.id ?? null) === expected.eventId;
    return matches ? 'confirmed' : 'conflict';
  }

  private async readStreamEnd(attempt: Attempt, stream: string): Promise<StoredEvent | undefined> {
    const record = await readLast(attempt, this.namespace.qualify(stream));
    const last = record && this.namespace.toStored(record);
    if (last) this.detector?.noteConfirmed(last);
    return last;
  }

  private async *pages(client: NodeClient, after: Position, signal: AbortSignal): AsyncIterable<LogPage> {
    const { namespace, origin, detector } = this;
    await detector?.whenTrusted(signal);
    // On a shared server, a rebuild skips all that others wrote before this store was created.
    const start = after < origin ? origin : after;
    if (start > after) yield { events: [], position: start };
    let reached = start;
    for await (const { events, position } of subscribe(client, namespace.prefix, start, signal)) {
      // A restore may have begun under a running server, which must not serve its first half.
      if (events.some(({ streamId }) => streamId === namespace.markerStream)) await this.identify();
      const own = events.filter((event) => namespace.owns(event)).map((event) => namespace.toStored(event));
      const [erased] = await Promise.all([
        this.erasures.refresh(),
        own.length > 0 ? detector?.beforeDelivering(own.at(-1)!) : undefined,
      ]);
      yield* this.erasures.fillPage({ events: own, position }, reached, erased);
      reached = position;
    }
  }
}
