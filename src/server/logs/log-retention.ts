import { Injectable } from '@nestjs/common';
import { Database } from '../../database/database.js';
import { Clock } from '../../runtime/clock.js';
import { Loop } from '../../runtime/loop.js';
import { BackgroundService } from '../lifecycle/background-service.js';
import { Log, logFailures } from '../observability/log.js';
import { Settings } from '../settings.js';
import { deleteLogsWrittenBefore } from './log-store.js';

const INTERVAL_MS = 10 * 60_000;
const DAY_MS = 24 * 3600_000;

/** Deletes each log `SHIPLOCK_LOG_DAYS` after its last write, in steady time, so that a step of the clock deletes none. */
@Injectable()
export class LogRetention extends BackgroundService {
  protected readonly loop: Loop;

  constructor(database: Database, clock: Clock, { logDays }: Settings, log: Log) {
    super();
    this.loop = new Loop({
      intervalMs: INTERVAL_MS,
      maxBackoffMs: INTERVAL_MS,
      run: (signal) => deleteLogsWrittenBefore(database, clock.steadyNow() - logDays * DAY_MS, signal),
      onError: logFailures(log, 'cannot delete old deploy logs'),
    });
  }
}
