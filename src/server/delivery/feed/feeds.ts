import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { lastAuditId, readStretch } from '../../../../projections/audit/stretch.js';
import { Database } from '../../../database/database.js';
import { Loop } from '../../../runtime/loop.js';
import { Authenticator } from '../../access/authenticator.js';
import { Control } from '../../access/control.js';
import { Log, logFailures } from '../../observability/log.js';
import { Metrics } from '../../observability/metrics.js';
import { Message, type Reader } from './reader.js';
import { Tail } from './tail.js';

const KEEP_ALIVE_MS = 15_000;
const CHECK_TOKENS_MS = 400;
/** A reader within this many events of the log's end joins the shared tail; one further back reads by itself. */
const PAGE_SIZE = 1000;

/** A replica's open feeds. */
@Injectable()
export class Feeds implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly readers = new Set<Reader>();
  private readonly tokenChecks: Loop;
  private lastTurn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly tail: Tail,
    private readonly control: Control,
    private readonly authenticator: Authenticator,
    private readonly log: Log,
    metrics: Metrics,
  ) {
    metrics.gauge('shiplock_open_feeds', 'Live feeds open on this replica.', () => this.count);
    // The events may live elsewhere and still confirm tokens. A feed that stayed open would look current while it is not.
    database.onConnectionLost(() => this.endAll());
    this.tokenChecks = new Loop({
      intervalMs: CHECK_TOKENS_MS,
      run: () => this.checkTokens(),
      onError: logFailures(log, 'cannot confirm the tokens of open feeds'),
    });
  }

  /** Sends `reader` the events after its position until it ends. `head` is where the log ended a moment ago. */
  async serve(reader: Reader, head: number, closing: AbortSignal): Promise<void> {
    closing.addEventListener('abort', () => this.end(reader));
    if (closing.aborted) reader.end();
    this.readers.add(reader);
    const keepAlive = setInterval(() => reader.keepAlive(), KEEP_ALIVE_MS);
    try {
      while (!reader.hasEnded) {
        if (head - reader.position <= PAGE_SIZE) await this.tail.follow(reader);
        if (await reader.drains()) head = await this.inTurn(() => this.sendPage(reader));
      }
    } catch (err) {
      this.log.warn({ err }, 'a feed was ended because its events could not be read');
    } finally {
      clearInterval(keepAlive);
      this.readers.delete(reader);
      reader.end();
    }
  }

  get count(): number {
    return this.readers.size;
  }

  onApplicationBootstrap(): void {
    this.tokenChecks.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.tokenChecks.stop();
  }

  /** Gives the end of the log. */
  private async sendPage(reader: Reader): Promise<number> {
    if (reader.hasEnded) return reader.position;
    const { filters, scope, position: after } = reader;
    const head = await lastAuditId(this.database);
    const stretch = { ...filters, scope, after, head, limit: PAGE_SIZE, bytes: reader.room };
    const { items, through } = await readStretch(this.database, stretch);
    for (const item of items) reader.offer(new Message(item));
    reader.flush(through);
    return head;
  }

  /** Readers of the past share one connection's worth of the database, so a crowd of them starves no publish. */
  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.lastTurn.then(work);
    this.lastTurn = turn.catch(() => {});
    return turn;
  }

  private async checkTokens(): Promise<void> {
    if (this.readers.size === 0) return;
    try {
      await this.control.confirm();
    } catch (error) {
      // Any of their tokens may have been revoked. Readers lose nothing: they resume when the store is back.
      this.endAll();
      throw error;
    }
    for (const reader of this.readers) if (!this.authenticator.identify(reader.bearer)) this.end(reader);
  }

  private endAll(): void {
    for (const reader of this.readers) this.end(reader);
  }

  private end(reader: Reader): void {
    reader.end();
    this.tail.release(reader);
  }
}
