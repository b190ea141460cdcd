import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { erasedProject, nextErasure, type StoredErasure } from '../../../projections/erasure.js';
import { ViewRunner } from '../../../projections/runner.js';
import { slugsFromBeforeErasure } from '../../../projections/slugs/queries.js';
import { Database } from '../../database/database.js';
import { projectStream } from '../../domain/index.js';
import { Loop } from '../../runtime/loop.js';
import { EventStore } from '../../store/event-store.js';
import { Control } from '../control/control.js';
import { systemCaller } from '../http/system-caller.js';
import { deleteErasedLogs } from '../logs/log-store.js';
import { Log, logFailures } from '../observability/log.js';
import { Slugs } from '../publishing/slugs.js';
import { readErasedThrough, saveErasedThrough } from './erased-through.js';

/** Longer than a request can take, so a snapshot or a log that was on its way has landed by then. */
const SECOND_PASS_AFTER_MS = 10_000;

/** Removes what is left of a project once its erasure is in the log. Every replica runs one, and each step can be repeated. */
@Injectable()
export class Eraser implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop: Loop;
  private readonly stopping = new AbortController();
  private readonly underWay = new Set<Promise<void>>();
  /** By the number of each erasure that awaits its second pass, when it had its first. */
  private readonly firstPasses = new Map<number, number>();

  constructor(
    private readonly database: Database,
    private readonly store: EventStore,
    private readonly views: ViewRunner,
    private readonly slugs: Slugs,
    private readonly control: Control,
    log: Log,
  ) {
    this.loop = new Loop({
      intervalMs: SECOND_PASS_AFTER_MS,
      maxBackoffMs: SECOND_PASS_AFTER_MS,
      run: () => this.finishAll(),
      onError: logFailures(log, 'cannot finish erasing a project'),
    });
    views.onAdvance((events) => {
      if (events?.some(erasedProject)) this.loop.wake();
    });
  }

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await Promise.allSettled([this.loop.stop(), ...this.underWay]);
  }

  finish(erasure: Omit<StoredErasure, 'id'>): Promise<void> {
    const work = this.removeData(erasure).finally(() => this.underWay.delete(work));
    this.underWay.add(work);
    return work;
  }

  private async finishAll(): Promise<void> {
    let isSettled = true;
    let erasure = await nextErasure(this.database, await readErasedThrough(this.database));
    if (!erasure) this.firstPasses.clear();
    for (; erasure; erasure = await nextErasure(this.database, erasure.id)) {
      const firstPass = this.firstPasses.get(erasure.id);
      isSettled &&= firstPass !== undefined && performance.now() - firstPass >= SECOND_PASS_AFTER_MS;
      if (firstPass !== undefined && !isSettled) continue;
      await this.finish(erasure);
      if (isSettled) {
        await saveErasedThrough(this.database, erasure.id);
        this.firstPasses.delete(erasure.id);
      } else this.firstPasses.set(erasure.id, performance.now());
    }
  }

  private async removeData({ project, data }: Omit<StoredErasure, 'id'>): Promise<void> {
    const { signal } = this.stopping;
    const stream = projectStream(project);
    while (data.ended && (await this.control.endProjectAccess(systemCaller(), project, data.ended)))
      signal.throwIfAborted();
    // The views drop the project first, so no reader looks for its events, and no log of its deployments can grow.
    await this.views.catchUp();
    await this.store.erase(stream, data.events, signal);
    await this.database.query('delete from shiplock.snapshots where stream = $1 and revision < $2', [
      stream,
      data.events,
    ]);
    await this.database.query('delete from shiplock.workers where project = $1', [project]);
    await deleteErasedLogs(this.database, project, signal);
    for (const [slug, generation] of Object.entries(data.slugs)) {
      signal.throwIfAborted();
      await this.slugs.decide(systemCaller(), slug, { type: 'release', generation });
    }
    // These were reserved after the erasure had listed the slugs, and before it was stored.
    for (const { slug, generation } of await slugsFromBeforeErasure(this.database, project))
      if (data.slugs[slug] !== generation)
        await this.slugs.release(systemCaller(), project, slug, generation);
  }
}
