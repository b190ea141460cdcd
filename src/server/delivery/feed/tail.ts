import { Injectable } from '@nestjs/common';
import { setImmediate } from 'node:timers/promises';
import { AuditLog } from '../../../../projections/audit/log.js';
import { ViewRunner } from '../../../../projections/runner.js';
import { oneOf } from '../../../../projections/sql.js';
import { groupBy } from '../../../collections/group-by.js';
import { LIMITS } from '../../../contract/index.js';
import { Database } from '../../../database/database.js';
import { Alarm } from '../../../runtime/alarm.js';
import { Loop } from '../../../runtime/loop.js';
import { LogShortenedError } from '../../../store/errors.js';
import { nextPage } from '../../../store/follow-log.js';
import { BackgroundService } from '../../lifecycle/background-service.js';
import { Log, logFailures } from '../../observability/log.js';
import { Message, MOST_BUFFERED_IN_ALL, type Reader } from './reader.js';

const BATCH_SIZE = 5000;
/** A write to a socket costs more than all else here. Resting after many gathers more events into each. */
const REST_PER_WRITE_MS = 0.4;
const LONGEST_REST_MS = 400;
/** Up to this many projects are named in the query, so that a few readers do not pay for the whole log. */
const MOST_PROJECTS_NAMED = 50;
/** A token with up to this many feeds shares batches with other tokens. */
const MOST_SHARING = 50;
/** Requests that have arrived get their turn after this many writes. */
const WRITES_AT_ONCE = 100;

/** The reading of the log's end that a replica's up-to-date feeds share. */
@Injectable()
export class Tail extends BackgroundService {
  protected readonly loop: Loop;
  private readonly followers = new Map<Reader, () => void>();
  private sharedThrough = 0;

  constructor(
    private readonly database: Database,
    views: ViewRunner,
    log: Log,
  ) {
    super();
    const logFailure = logFailures(log, 'cannot read events for the live feed');
    this.loop = new Loop({
      intervalMs: 5000,
      run: (signal) => this.fanOut(signal),
      onError: (error, failuresInARow) => {
        // A client that connects again is told where it goes on.
        if (error instanceof LogShortenedError) for (const reader of this.followers.keys()) reader.end();
        logFailure(error, failuresInARow);
      },
    });
    views.onAdvance(() => {
      if (this.followers.size > 0) this.loop.wake();
    });
  }

  /** Feeds `reader` from its position, and resolves when it has fallen behind or been released. */
  follow(reader: Reader): Promise<void> {
    this.loop.wake();
    return new Promise((release) => this.followers.set(reader, release));
  }

  release(reader: Reader): void {
    this.followers.get(reader)?.();
    this.followers.delete(reader);
  }

  private async fanOut(signal: AbortSignal): Promise<void> {
    if (this.followers.size === 0) return;
    // Whoever joins from here on is served by the next round.
    const { shared, separate } = this.groupFollowers();
    const batches = [await this.sendBatch(shared)];
    this.sharedThrough = batches[0]!.position;
    for (const readers of separate) batches.push(await this.sendBatch(readers));

    const writes = batches.reduce((sum, batch) => sum + batch.writes, 0);
    if (batches.some(({ position, head }) => position < head)) this.loop.wake();
    else await new Alarm().wait(Math.min(writes * REST_PER_WRITE_MS, LONGEST_REST_MS), signal);
  }

  /**
   * A batch starts at its hindmost reader, and is smaller the more readers it has. So a token whose readers are
   * behind or many gets batches of its own, and slows only itself.
   */
  private groupFollowers(): { shared: Reader[]; separate: Reader[][] } {
    const byToken = groupBy([...this.followers.keys()], ({ token }) => token.name);
    const shared: Reader[] = [];
    const separate: Reader[][] = [];
    for (const readers of byToken.values()) {
      if (readers.length > MOST_SHARING || readers.some(({ position }) => position < this.sharedThrough))
        separate.push(readers);
      else shared.push(...readers);
    }
    return { shared, separate };
  }

  private async sendBatch(readers: Reader[]): Promise<{ position: number; head: number; writes: number }> {
    const byProject = groupBy(
      readers.flatMap((reader) => (reader.projects ?? []).map((project) => ({ project, reader }))),
      ({ project }) => project,
    );
    const others = readers.filter(({ projects }) => !projects);
    const isNarrow = others.length === 0 && byProject.size <= MOST_PROJECTS_NAMED;
    let widest = others.length;
    for (const group of byProject.values()) widest = Math.max(widest, others.length + group.length);
    const log = new AuditLog(this.database, {
      where: isNarrow && oneOf('project', [...byProject.keys()]),
      limit: BATCH_SIZE,
      // A crowd has little room each, and a batch that overflowed it would send every one of them to the database.
      bytes: Math.min(LIMITS.pageBytes, Math.floor(MOST_BUFFERED_IN_ALL / 2 / widest)),
    });
    const positions = readers.map((reader) => reader.position);
    const after = readers.length > 0 ? Math.min(...positions) : await log.head();
    const { events, position, head } = await nextPage(log, after, Math.max(after, ...positions));
    for (const item of events) {
      const message = new Message(item);
      for (const { reader } of byProject.get(item.project ?? '') ?? []) reader.offer(message);
      for (const reader of others) reader.offer(message);
    }

    let writes = 0;
    for (const reader of readers) {
      const outcome = reader.flush(position);
      if (outcome === 'full') this.release(reader);
      if (outcome !== 'idle' && ++writes % WRITES_AT_ONCE === 0) await setImmediate();
    }
    return { position, head, writes };
  }
}
