import { Injectable } from '@nestjs/common';
import type { ServerResponse } from 'node:http';
import { AuditLog } from '../../../../projections/audit/log.js';
import { inScope } from '../../../../projections/scope.js';
import { allOf, oneOf } from '../../../../projections/sql.js';
import { Database } from '../../../database/database.js';
import { Loop } from '../../../runtime/loop.js';
import { nextPage } from '../../../store/follow-log.js';
import { Authenticator } from '../../access/authenticator.js';
import { Control } from '../../control/control.js';
import { BackgroundService } from '../../lifecycle/background-service.js';
import { Log, logFailures } from '../../observability/log.js';
import { Metrics } from '../../observability/metrics.js';
import { HistoryGate } from '../../recovery/history-gate.js';
import { FairQueue } from '../../shares/fair-queue.js';
import { SHARED_LIMITS } from '../../shares/limits.js';
import { overShare, Shares } from '../../shares/shares.js';
import { Message, type Reader } from './reader.js';
import { Tail } from './tail.js';

const KEEP_ALIVE_MS = 15_000;
const CHECK_TOKENS_MS = 400;
/** A reader within this many events of the log's end joins the shared tail; one further back reads by itself. */
const PAGE_SIZE = 1000;

/** A replica's open feeds. */
@Injectable()
export class Feeds extends BackgroundService {
  private readonly readers = new Set<Reader>();
  protected readonly loop: Loop;
  private readonly shares = new Shares(SHARED_LIMITS.feeds);
  private readonly pages = new FairQueue(SHARED_LIMITS.feedPages);

  constructor(
    private readonly database: Database,
    private readonly tail: Tail,
    private readonly control: Control,
    private readonly authenticator: Authenticator,
    private readonly log: Log,
    metrics: Metrics,
    { detector }: HistoryGate,
  ) {
    super();
    metrics.gauge('shiplock_open_feeds', 'Live feeds open on this replica.', () => this.count);
    // The events may live elsewhere and still confirm tokens. A feed that stayed open would look current while it is not.
    database.onConnectionLost(() => this.endAll());
    // Their positions may lie in history that has been lost.
    detector.onDoubt(() => this.endAll());
    this.loop = new Loop({
      intervalMs: CHECK_TOKENS_MS,
      run: () => this.checkTokens(),
      onError: logFailures(log, 'cannot confirm the tokens of open feeds'),
    });
  }

  /** Counts `response` against the token's share until it closes, or refuses it. */
  admit(token: string, response: ServerResponse): void {
    if (!this.shares.hasRoom(token)) throw overShare(token, 'open feeds', 5);
    if (!response.destroyed) response.once('close', this.shares.take(token));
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
        if (await reader.drains())
          head = await this.pages.run(reader.token.name, () => this.sendPage(reader));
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

  /** Gives the end of the log. */
  private async sendPage(reader: Reader): Promise<number> {
    if (reader.hasEnded) return reader.position;
    const where = allOf(inScope(reader.filters, reader.scope), oneOf('type', reader.filters.type));
    const log = new AuditLog(this.database, { where, limit: PAGE_SIZE, bytes: reader.room });
    const { events, position, head } = await nextPage(log, reader.position);
    for (const item of events) reader.offer(new Message(item));
    reader.flush(position);
    return head;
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
    for (const reader of this.readers)
      if (!(await this.authenticator.isValid(reader.token.bearer, reader.scope))) this.end(reader);
  }

  private endAll(): void {
    for (const reader of this.readers) this.end(reader);
  }

  private end(reader: Reader): void {
    reader.end();
    this.tail.release(reader);
  }
}
