import { Injectable } from '@nestjs/common';
import { countUnfinished, type Unfinished } from '../../../projections/deployments/unfinished.js';
import { ViewRunner } from '../../../projections/runner.js';
import { Database } from '../../database/database.js';
import { EventStore } from '../../store/event-store.js';
import { byDeadline } from '../http/deadline.js';
import { Metrics } from './metrics.js';

/** A scrape waits no longer than this for the store, and then reports what it knows. */
const WAIT_MS = 2000;

/** The gauges that need the store. Scrapes at the same time share one look, so a crowd of them adds no load. */
@Injectable()
export class StoreMetrics {
  private unfinished: Unfinished | undefined;
  private looking: Promise<unknown> | undefined;
  private catchingUp: Promise<void> | undefined;
  /** When the views were first asked for something that they still do not have. */
  private behindSince: number | undefined;
  private lastLagMs = 0;

  constructor(
    private readonly database: Database,
    private readonly store: EventStore,
    private readonly views: ViewRunner,
    metrics: Metrics,
  ) {
    metrics.gauge('shiplock_store_up', 'Whether the event store and the database answered.', () =>
      this.unfinished ? 1 : 0,
    );
    metrics.gauge(
      'shiplock_projection_lag_seconds',
      'How long the views took, or have so far taken, to reach the end of the log.',
      () => (this.behindSince === undefined ? this.lastLagMs : performance.now() - this.behindSince) / 1000,
    );
    metrics.gauge(
      'shiplock_quarantined_streams',
      'Projects and other streams that the views have stopped folding.',
      () => Object.keys(views.quarantine).length,
    );
    const count = (name: string, help: string, field: keyof Unfinished): void =>
      metrics.gauge(name, help, () => this.unfinished?.[field]);
    count('shiplock_queue_depth', 'Deployments waiting for their turn.', 'queued');
    count('shiplock_longest_queue', 'The most that wait in any one environment.', 'longestQueue');
    count('shiplock_deployments_unstarted', 'Claims waiting for an orchestrator.', 'claimed');
    count('shiplock_deployments_running', 'Deployments running.', 'running');
  }

  /** It never rejects. */
  refresh(): Promise<unknown> {
    return (this.looking ??= this.look().finally(() => (this.looking = undefined)));
  }

  private async look(): Promise<void> {
    const deadline = performance.now() + WAIT_MS;
    this.catchingUp ??= this.timeCatchUp().finally(() => (this.catchingUp = undefined));
    // Views that are behind still have counts worth giving, so half the time is kept for those.
    await byDeadline(this.catchingUp, deadline - WAIT_MS / 2).catch(() => {});
    const answers = Promise.all([countUnfinished(this.database), this.store.head()]);
    [this.unfinished] = await byDeadline(answers, deadline).catch(() => []);
  }

  private async timeCatchUp(): Promise<void> {
    const askedAt = performance.now();
    this.behindSince ??= askedAt;
    await this.views.catchUp();
    this.lastLagMs = performance.now() - askedAt;
    this.behindSince = undefined;
  }
}
