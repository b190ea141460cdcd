import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { lastAuditId, readStretch } from '../../../../projections/audit/stretch.js';
import { ViewRunner } from '../../../../projections/runner.js';
import { LIMITS } from '../../../contract/index.js';
import { Database } from '../../../database/database.js';
import { Alarm } from '../../../runtime/alarm.js';
import { Loop } from '../../../runtime/loop.js';
import { Log, logFailures } from '../../observability/log.js';
import { Message, MOST_BUFFERED_IN_ALL, type Reader } from './reader.js';

const BATCH_SIZE = 5000;
/** A write to a socket costs more than all else here. Resting after many gathers more events into each. */
const REST_PER_WRITE_MS = 0.4;
const LONGEST_REST_MS = 400;
/** Up to this many projects are named in the query, so that a few readers do not pay for the whole log. */
const MOST_PROJECTS_NAMED = 50;

/** The one reading of the log's end that all of a replica's up-to-date feeds share. */
@Injectable()
export class Tail implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop: Loop;
  private readonly followers = new Map<Reader, () => void>();

  constructor(
    private readonly database: Database,
    views: ViewRunner,
    log: Log,
  ) {
    this.loop = new Loop({
      intervalMs: 5000,
      run: (signal) => this.fanOut(signal),
      onError: logFailures(log, 'cannot read events for the live feed'),
    });
    views.onAdvance(() => {
      if (this.followers.size > 0) this.loop.wake();
    });
  }

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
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
    // Whoever joins from here on is served by the next round, which starts from the hindmost reader.
    const readers = [...this.followers.keys()];
    const head = await lastAuditId(this.database);
    let after = head;
    for (const reader of readers) {
      // The database has come back with less than it had. A new connection is told where the log now ends.
      if (reader.position > head) reader.end();
      after = Math.min(after, reader.position);
    }
    if (after === head) return;

    const { byProject, others } = indexByProject(readers);
    const isNarrow = others.length === 0 && byProject.size <= MOST_PROJECTS_NAMED;
    let widest = others.length;
    for (const group of byProject.values()) widest = Math.max(widest, others.length + group.length);
    const { items, through } = await readStretch(this.database, {
      after,
      head,
      limit: BATCH_SIZE,
      // A crowd has little room each, and a batch that overflowed it would send every one of them to the database.
      bytes: Math.min(LIMITS.pageBytes, Math.floor(MOST_BUFFERED_IN_ALL / 2 / widest)),
      projects: isNarrow ? [...byProject.keys()] : undefined,
    });
    for (const item of items) {
      const message = new Message(item);
      for (const reader of byProject.get(item.project ?? '') ?? []) reader.offer(message);
      for (const reader of others) reader.offer(message);
    }

    let writes = 0;
    for (const reader of readers) {
      const outcome = reader.flush(through);
      if (outcome !== 'idle') writes++;
      if (outcome === 'full') this.release(reader);
    }
    if (through < head) this.loop.wake();
    else await new Alarm().wait(Math.min(writes * REST_PER_WRITE_MS, LONGEST_REST_MS), signal);
  }
}

function indexByProject(readers: readonly Reader[]): { byProject: Map<string, Reader[]>; others: Reader[] } {
  const byProject = new Map<string, Reader[]>();
  for (const reader of readers) {
    for (const project of reader.projects ?? []) {
      const group = byProject.get(project);
      if (group) group.push(reader);
      else byProject.set(project, [reader]);
    }
  }
  return { byProject, others: readers.filter((reader) => !reader.projects) };
}
