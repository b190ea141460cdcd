import { Injectable } from '@nestjs/common';
import { Database } from '../../database/database.js';
import type { Alarm } from '../../runtime/alarm.js';
import { Loop } from '../../runtime/loop.js';
import { BackgroundService } from '../lifecycle/background-service.js';
import { Log, logFailures } from '../observability/log.js';
import { logSizes } from './log-store.js';

const INTERVAL_MS = 150;

interface Follower {
  readonly deploymentId: string;
  readonly offset: number;
}

/** Rings the followers of a log when it grows, on whichever replica. One query serves them all. */
@Injectable()
export class LogGrowth extends BackgroundService {
  private readonly followers = new Map<Alarm, Follower>();
  protected readonly loop: Loop;

  constructor(
    private readonly database: Database,
    log: Log,
  ) {
    super();
    this.loop = new Loop({
      intervalMs: INTERVAL_MS,
      run: () => this.look(),
      onError: logFailures(log, 'cannot follow deploy logs'),
    });
  }

  /** Waits on `alarm`, which also rings when the log has text beyond the follower's offset. */
  async wait(follower: Follower, alarm: Alarm, ms: number, signal: AbortSignal): Promise<void> {
    this.followers.set(alarm, follower);
    await alarm.wait(ms, signal);
    this.followers.delete(alarm);
  }

  private async look(): Promise<void> {
    if (this.followers.size === 0) return;
    const ids = new Set([...this.followers.values()].map(({ deploymentId }) => deploymentId));
    const sizes = await logSizes(this.database, [...ids]);
    for (const [alarm, { deploymentId, offset }] of this.followers)
      if ((sizes.get(deploymentId) ?? 0) > offset) alarm.ring();
  }
}
