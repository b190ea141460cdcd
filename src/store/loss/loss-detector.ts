import { EventEmitter, once } from 'node:events';
import type { Database, Queryable } from '../../database/database.js';
import { StoreUnavailableError } from '../errors.js';
import {
  HISTORY_COLUMNS,
  HISTORY_TABLES,
  type HistoryRecord,
  type NotedLoss,
  noteRecovered,
} from './history-record.js';

/** What only the server can do about a loss. */
export interface RecoverySteps {
  /** Appends the recovery of the loss that was noted at `lostAt`, unless the log has it already. */
  appendRecovery(loss: NotedLoss, lostAt: number): Promise<void>;
  /** Adds what this replica knew of the lost part to the latest recovery, which another may have written. */
  completeRecovery(): Promise<void>;
  /** Drops what was made from events that the log has lost. Only a log outside the database leaves any behind. */
  discardViews(transaction: Queryable): Promise<void>;
}

/** `changed` means that the detector has written to the record, or found it changed, and must read it again. */
export type Verdict = 'whole' | 'changed' | 'undecided';

/**
 * Compares a store with what this replica and the database's record know of it. While the two may differ, the history
 * is in doubt, and the store confirms no append that carries an epoch.
 */
export abstract class LossDetector<Found extends HistoryRecord = HistoryRecord> {
  /** Changes with each loss, and is undefined in doubt. A decision holds only in the epoch in which it was made. */
  epoch: number | undefined;
  /** The record at the last check that passed. */
  protected lastTrusted: Found | undefined;
  /** The database's time when this replica last dealt with the history that it trusts. */
  protected lastContactAt = 0;
  private doubts = 0;
  private readonly changes = new EventEmitter().setMaxListeners(0);

  /** `forgetCaches` tells the store's users that nothing which they have kept from it can be trusted. */
  constructor(
    protected readonly database: Database,
    private readonly forgetCaches: () => void,
  ) {}

  onDoubt(listener: () => void): void {
    this.changes.on('doubt', listener);
  }

  /** Hears of each check that passes, before anyone who waits for it. */
  onTrust(listener: (epoch: number) => void): void {
    this.changes.on('trust', listener);
  }

  /** Gives the epoch once there is no doubt. */
  async whenTrusted(signal: AbortSignal): Promise<number> {
    while (this.epoch === undefined) await once(this.changes, 'trust', { signal });
    return this.epoch;
  }

  doubt(): void {
    this.doubts++;
    if (this.epoch === undefined) return;
    this.epoch = undefined;
    this.forgetCaches();
    this.changes.emit('doubt');
  }

  /** Ends a doubt if it can, after a recovery if there was a loss. Calls must not overlap. */
  async check(steps: RecoverySteps): Promise<void> {
    for (;;) {
      const { doubts } = this;
      const record = await this.read();
      if (record.lostAt !== this.epoch && this.epoch !== undefined) this.doubt();
      if (doubts !== this.doubts) continue;

      const verdict = await this.judge(record, steps);
      if (verdict === 'undecided') return;
      if (verdict === 'changed' || doubts !== this.doubts) continue;
      if (record.pendingLoss) {
        await steps.appendRecovery(record.pendingLoss, record.lostAt);
        await noteRecovered(this.database.urgent, record.lostAt);
        continue;
      }
      if (this.lastTrusted && record.lostAt !== this.lastTrusted.lostAt) await steps.completeRecovery();
      if (doubts === this.doubts) return this.trust(record);
    }
  }

  /** Whether the log is in a database that does not say when a standby has been promoted. */
  get missesPromotions(): boolean {
    return false;
  }

  /** Call it when the replica has answered its last request. */
  abstract close(): Promise<void>;

  protected abstract read(): Promise<Found>;

  protected abstract judge(record: Found, steps: RecoverySteps): Promise<Verdict>;

  /** Hears that what this replica knew of the log belongs to an epoch that is over. */
  protected abstract forgetKnownEvent(): void;

  /** Whether a recovery covers all that this replica has confirmed. It may have stayed with an old primary after one. */
  protected isCovered({ lostAt }: HistoryRecord): boolean {
    return lostAt > Math.max(this.lastTrusted?.lostAt ?? 0, this.lastContactAt);
  }

  protected async readRecord(moreColumns: string, values: readonly unknown[] = []): Promise<Found> {
    const sql = `select ${HISTORY_COLUMNS}, ${moreColumns} from ${HISTORY_TABLES}`;
    const [record] = await this.database.urgent.query<Found>(sql, values);
    if (!record) throw new StoreUnavailableError(`${this.database.description} is only partly restored.`);
    return record;
  }

  private trust(record: Found): void {
    const isNewEpoch = this.lastTrusted !== undefined && record.lostAt !== this.lastTrusted.lostAt;
    if (isNewEpoch) this.forgetKnownEvent();
    if (isNewEpoch || (!this.lastTrusted && record.lostAt > 0)) this.forgetCaches();
    this.lastTrusted = record;
    this.lastContactAt = record.now;
    this.epoch = record.lostAt;
    this.changes.emit('trust', this.epoch);
  }
}
