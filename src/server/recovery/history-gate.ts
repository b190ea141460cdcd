import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Database } from '../../database/database.js';
import { Alarm } from '../../runtime/alarm.js';
import { Loop } from '../../runtime/loop.js';
import { EventStore } from '../../store/event-store.js';
import { type Loss, noteLoss } from '../../store/loss/history-record.js';
import type { LossDetector } from '../../store/loss/loss-detector.js';
import { Uptime } from '../clock/uptime.js';
import { byDeadline, newDeadline } from '../http/deadline.js';
import { Log, logFailures } from '../observability/log.js';
import { RecoveryRecorder } from './recovery-recorder.js';

const CHECK_INTERVAL_MS = 1000;
const RETRY_MS = 100;
const WAITING_FOR_STANDBY = `select from pg_stat_activity
  where wait_event = 'SyncRep' and query_start < clock_timestamp() - interval '1 s' limit 1`;

/** Holds back every decision while the log may have lost history, until it is found whole or has its recovery. */
@Injectable()
export class HistoryGate implements OnApplicationShutdown {
  readonly detector: LossDetector;
  private readonly loop: Loop;
  private hasWarned = false;

  constructor(
    private readonly database: Database,
    store: EventStore,
    private readonly recorder: RecoveryRecorder,
    private readonly uptime: Uptime,
    private readonly log: Log,
  ) {
    this.detector = store.detectLosses(database);
    const logFailure = logFailures(log, 'cannot check the log for lost history');
    this.loop = new Loop({
      intervalMs: CHECK_INTERVAL_MS,
      maxBackoffMs: 2 * RETRY_MS,
      run: (signal) => this.check(signal),
      onError: (error, failuresInARow) => {
        // No holder is heard until the recovery is written, which a full disk can prevent while the clock sync goes on.
        if (this.detector.epoch === undefined) this.uptime.noteFailingWrites();
        logFailure(error, failuresInARow);
        if (failuresInARow === 1) void this.reportMissingStandby();
      },
    });
    this.detector.onDoubt(() => this.loop.wake());
    this.detector.onTrust(() => {
      if (this.hasWarned || !this.detector.missesPromotions) return;
      this.hasWarned = true;
      log.warn(
        'the database withholds its timeline, so run "shiplock recover" after a failover that may lose commits',
      );
    });
  }

  /** Nothing is decided before this. */
  start(): void {
    this.loop.start();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.loop.stop();
    await this.detector
      .close()
      .catch((err: unknown) => this.log.warn({ err }, 'could not sign off from the store'));
  }

  /** The epoch to decide in, or a promise of it that rejects when a request could wait no longer. */
  epoch(deadline?: number): number | Promise<number> {
    return this.detector.epoch ?? this.waitForEpoch(deadline ?? newDeadline());
  }

  /** Resolves once the log has the recovery for a loss that only a person knows of. */
  async report(loss: Loss, deadline: number): Promise<void> {
    await noteLoss(this.database.urgent, loss);
    this.detector.doubt();
    await this.epoch(deadline);
  }

  /** The failures themselves are only timeouts, which would send the operator to look at a healthy primary. */
  private async reportMissingStandby(): Promise<void> {
    const waiting = await this.database.query(WAITING_FOR_STANDBY).catch(() => []);
    if (waiting.length > 0)
      this.log.error(
        'the database waits for its synchronous standby, and confirms nothing until one answers',
      );
  }

  private async waitForEpoch(deadline: number): Promise<number> {
    const waiting = new AbortController();
    try {
      return await byDeadline(this.detector.whenTrusted(waiting.signal), deadline);
    } finally {
      waiting.abort();
    }
  }

  private async check(signal: AbortSignal): Promise<void> {
    await this.detector.check(this.recorder);
    while (this.detector.epoch === undefined && !signal.aborted) {
      // It waits for the other replicas. Holders cannot be heard meanwhile, so that counts as an outage.
      this.uptime.noteFailingWrites();
      await new Alarm().wait(RETRY_MS, signal);
      await this.detector.check(this.recorder);
    }
  }
}
