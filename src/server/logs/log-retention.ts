import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Database } from '../../database/database.js';
import { Clock } from '../../runtime/clock.js';
import { Loop } from '../../runtime/loop.js';
import { Log, logFailures } from '../observability/log.js';
import { Settings } from '../settings.js';
import { deleteLogsWrittenBefore } from './log-store.js';

const INTERVAL_MS = 10 * 60_000;
const DAY_MS = 24 * 3600_000;

/** Deletes each log `SHIPLOCK_LOG_DAYS` after its last write. */
@Injectable()
export class LogRetention implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loop: Loop;

  constructor(database: Database, clock: Clock, { logDays }: Settings, log: Log) {
    this.loop = new Loop({
      intervalMs: INTERVAL_MS,
      maxBackoffMs: INTERVAL_MS,
      run: (signal) => deleteLogsWrittenBefore(database, clock.now() - logDays * DAY_MS, signal),
      onError: logFailures(log, 'cannot delete old deploy logs'),
    });
  }

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
  }
}
