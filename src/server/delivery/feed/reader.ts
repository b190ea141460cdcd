import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { type NameFilter, nameFilters, passes, type ReadScope } from '../../../../projections/scope.js';
import { type AuditItem, type EventsQuery, LIMITS } from '../../../contract/index.js';

/** The most text that waits in memory for one reader, and for all. What does not fit stays in the database. */
const MOST_BUFFERED = 512 * 1024;
export const MOST_BUFFERED_IN_ALL = 64 * 1024 * 1024;

/** An item on its way to any number of readers. Its text is made once, and only if one of them wants it. */
export class Message {
  private made: string | undefined;

  constructor(readonly item: AuditItem) {}

  get text(): string {
    return (this.made ??= `id: ${this.item.id}\ndata: ${JSON.stringify(this.item)}\n\n`);
  }
}

/** One open feed: what it asked for, how far it has got, and its connection. */
export class Reader {
  /** The only projects that it can get events of, where those can be named. */
  readonly projects: readonly string[] | undefined;
  /** Every event up to this one has been sent or passed over. */
  position = 0;
  private readonly nameFilters: readonly NameFilter[];
  private unsent = '';
  private isFull = false;
  private readonly ending = new AbortController();

  constructor(
    private readonly response: ServerResponse,
    readonly token: { readonly name: string; readonly bearer: string },
    readonly filters: EventsQuery,
    readonly scope: ReadScope,
    private readonly feeds: { readonly count: number },
  ) {
    this.nameFilters = nameFilters(filters, scope);
    const named = this.nameFilters.find(
      ({ field, patterns }) => field === 'project' && patterns.every((pattern) => !pattern.includes('*')),
    );
    this.projects = named && [...new Set(named.patterns)];
  }

  get hasEnded(): boolean {
    return this.ending.signal.aborted;
  }

  /** How much text may wait for it. */
  get room(): number {
    return Math.min(MOST_BUFFERED, Math.floor(MOST_BUFFERED_IN_ALL / this.feeds.count));
  }

  begin(position: number): void {
    this.position = position;
    this.write(`event: ready\nid: ${position}\ndata: {"after":${position}}\n\n`);
  }

  /** Messages must come in order. Those that it wants are sent by the next `flush`. */
  offer(message: Message): void {
    const { item } = message;
    if (this.isFull || item.id <= this.position || !this.wants(item)) return;
    this.isFull = this.unsent.length + this.response.writableLength >= this.room;
    if (this.isFull) return;
    this.unsent += message.text;
    this.position = item.id;
  }

  /** Call it once every message up to `through` has been offered. */
  flush(through: number): 'idle' | 'sent' | 'full' {
    const { unsent, isFull } = this;
    this.unsent = '';
    this.isFull = false;
    if (unsent) this.write(unsent);
    if (isFull) return 'full';
    this.position = Math.max(this.position, through);
    return unsent ? 'sent' : 'idle';
  }

  keepAlive(): void {
    if (this.response.writableLength === 0) this.write(': keep-alive\n\n');
  }

  /** Whether the client took what waited for it in time. */
  async drains(): Promise<boolean> {
    if (!this.response.writableNeedDrain) return true;
    const timer = setTimeout(() => this.end(), LIMITS.feedStallSeconds * 1000);
    const drained = await once(this.response, 'drain', { signal: this.ending.signal }).catch(() => undefined);
    clearTimeout(timer);
    return drained !== undefined;
  }

  end(): void {
    if (this.hasEnded) return;
    this.ending.abort();
    // A clean end would wait behind text that the client is not taking.
    if (this.response.writableNeedDrain) this.response.destroy();
    else this.response.end();
  }

  private write(text: string): void {
    if (!this.hasEnded) this.response.write(text);
  }

  private wants(item: AuditItem): boolean {
    const { filters, scope } = this;
    return (
      (filters.type?.includes(item.type) ?? true) &&
      !scope.hiddenTypes?.includes(item.type) &&
      passes(this.nameFilters, item) &&
      (filters.deploymentId === undefined || item.deploymentId === filters.deploymentId)
    );
  }
}
