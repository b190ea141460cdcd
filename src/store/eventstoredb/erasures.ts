import { LRUCache } from 'lru-cache';
import { randomUUID } from 'node:crypto';
import { placeholder } from '../erased-events.js';
import { type LogPage, LOG_START, type Position, type StoredEvent } from '../event-store.js';
import { appendEvents, readForwards, readLast } from './calls.js';
import type { Connection } from './connection.js';
import type { Namespace } from './namespace.js';
import { packPosition } from './positions.js';

const EVENTS_PER_RECORD = 500;
const RECORDS_PER_READ = 20;
const RECORDS_PER_PAGE = 10;
const CACHED_EVENTS = 100_000;
const NO_ID = '00000000-0000-0000-0000-000000000000';

/** Where some consecutive events of a stream stood in the log. */
interface ErasureRecord {
  readonly stream: string;
  readonly erasedBefore: number;
  readonly fromRevision: number;
  readonly events: readonly (readonly [position: string, id: string])[];
}

interface IndexEntry extends Omit<ErasureRecord, 'events'> {
  /** The record's own revision. */
  readonly revision: number;
  readonly first: Position;
  readonly last: Position;
}

/**
 * The server cannot overwrite an event. It can truncate a stream, and its next scavenge then removes the events without
 * a trace. So their places are first recorded in a stream of their own, from which readers get their placeholders.
 */
export class Erasures {
  private index: IndexEntry[] = [];
  private readonly cache = new LRUCache<IndexEntry, StoredEvent[]>({
    maxSize: CACHED_EVENTS,
    sizeCalculation: (events) => events.length,
  });

  constructor(
    private readonly connection: Connection,
    private readonly namespace: Namespace,
  ) {}

  forget(): void {
    this.index = [];
  }

  /** Reads the records that are new. Whatever was scavenged before the call is then in the index. */
  async refresh(): Promise<readonly IndexEntry[]> {
    const { index } = this;
    for (;;) {
      const from = index.length;
      const records = await this.readRecords(from, RECORDS_PER_READ);
      for (const [offset, { events, ...record }] of records.entries()) {
        const revision = from + offset;
        index[revision] = {
          ...record,
          revision,
          first: BigInt(events[0]![0]),
          last: BigInt(events.at(-1)![0]),
        };
      }
      if (records.length < RECORDS_PER_READ) return index;
    }
  }

  async erase(stream: string, erasedBefore: number, signal?: AbortSignal): Promise<void> {
    const name = this.namespace.qualify(stream);
    const read = (from: number, count: number): ReturnType<typeof readForwards> =>
      this.connection.call((attempt) => readForwards(attempt, name, from, count));
    const first = Number((await read(0, 1))[0]?.revision ?? erasedBefore);
    if (first >= erasedBefore) return;
    for (let until = erasedBefore; until > first;) {
      signal?.throwIfAborted();
      const fromRevision = Math.max(first, until - EVENTS_PER_RECORD);
      const found = await read(fromRevision, until - fromRevision);
      // Another replica has truncated the stream meanwhile, perhaps for an earlier erasure.
      if (Number(found[0]?.revision) !== fromRevision) return this.erase(stream, erasedBefore, signal);
      const events = found.map(({ position, id }) => [String(packPosition(position!)), id] as const);
      await this.record({ stream, erasedBefore, fromRevision, events });
      until = fromRevision;
    }
    await this.truncate(name, erasedBefore);
  }

  /** The server begins a read of a truncated stream at the first event that is left. This puts back what it skipped. */
  async fillRead(found: StoredEvent[], fromRevision: number, limit: number): Promise<StoredEvent[]> {
    const [first] = found;
    if (!first || first.revision === fromRevision) return found;
    const { stream, revision: cut } = first;
    if (!(await this.refresh()).some((entry) => entry.stream === stream && entry.erasedBefore === cut))
      throw new Error(
        `The stream ${stream} was truncated, and not by Shiplock. Remove that from its metadata.`,
      );
    const skipped = Array.from({ length: Math.min(limit, cut - fromRevision) }, (_, offset) => ({
      ...placeholder(cut),
      stream,
      revision: fromRevision + offset,
      id: NO_ID,
      position: LOG_START,
    }));
    return [...skipped, ...found].slice(0, limit);
  }

  /** The part of the log from `after` to the end of `page`, with a placeholder for each erased event, scavenged or not. */
  async *fillPage(page: LogPage, after: Position, index: readonly IndexEntry[]): AsyncIterable<LogPage> {
    const overlapping = index
      .filter(({ first, last }) => first <= page.position && last > after)
      .sort((left, right) => Number(left.last - right.last));
    if (overlapping.length === 0) {
      yield page;
      return;
    }
    // One page of the server's can pass over any number of scavenged events.
    for (let from = after; from < page.position;) {
      const open = overlapping.filter(({ last }) => last > from);
      const end = open[RECORDS_PER_PAGE]?.last ?? page.position;
      const until = end < page.position ? end : page.position;
      const byPosition = new Map<Position, StoredEvent>();
      const add = (events: readonly StoredEvent[]): void => {
        for (const event of events)
          if (event.position > from && event.position <= until) byPosition.set(event.position, event);
      };
      add(page.events);
      for (const entry of open) if (entry.first <= until) add(await this.placeholdersOf(entry));
      const events = [...byPosition.values()].sort((left, right) => Number(left.position - right.position));
      yield { events, position: until };
      from = until;
    }
  }

  private async placeholdersOf(entry: IndexEntry): Promise<StoredEvent[]> {
    const cached = this.cache.get(entry);
    if (cached) return cached;
    const [record] = await this.readRecords(entry.revision, 1);
    const placeholders = record!.events.map(([position, id], offset) => ({
      ...placeholder(entry.erasedBefore),
      stream: entry.stream,
      revision: entry.fromRevision + offset,
      id,
      position: BigInt(position),
    }));
    this.cache.set(entry, placeholders);
    return placeholders;
  }

  private async readRecords(from: number, count: number): Promise<ErasureRecord[]> {
    const { erasuresStream } = this.namespace;
    const found = await this.connection.call((attempt) => readForwards(attempt, erasuresStream, from, count));
    return found.map(({ data }) => data as unknown as ErasureRecord);
  }

  private async record(record: ErasureRecord): Promise<void> {
    const isSame = ({ stream, erasedBefore, fromRevision }: IndexEntry): boolean =>
      stream === record.stream &&
      erasedBefore === record.erasedBefore &&
      fromRevision === record.fromRevision;
    const events = [{ id: randomUUID(), type: 'EventsErased', json: JSON.stringify(record) }];
    // A conflict means that another replica has written a record, which may be this one.
    for (let index = await this.refresh(); !index.some(isSame); index = await this.refresh()) {
      const request = { stream: this.namespace.erasuresStream, revision: index.length - 1, events };
      await this.connection.call((attempt) => appendEvents(attempt, request));
    }
  }

  /** Keeps the rest of the stream's metadata, such as its access list. */
  private async truncate(name: string, before: number): Promise<void> {
    const stream = `$$${name}`;
    for (;;) {
      const last = await this.connection.call((attempt) => readLast(attempt, stream));
      const metadata = (last?.data ?? {}) as { $tb?: number };
      if ((metadata.$tb ?? 0) >= before) return;
      const events = [
        { id: randomUUID(), type: '$metadata', json: JSON.stringify({ ...metadata, $tb: before }) },
      ];
      const request = { stream, revision: Number(last?.revision ?? -1), events };
      await this.connection.call((attempt) => appendEvents(attempt, request));
    }
  }
}
