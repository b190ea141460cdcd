import { StoreUnavailableError } from '../errors.js';
import { type HistoryRecord, LOG_SHORTENED, type Loss, noteLoss } from '../loss/history-record.js';
import { LossDetector, type Verdict } from '../loss/loss-detector.js';
import { type Checked, type KnownEvent, NOTHING_KNOWN } from './append-batch.js';
import { RollCall } from './roll-call.js';

interface Found extends HistoryRecord {
  readonly hasKnownEvent: boolean;
}

const HAS_KNOWN_EVENT = `$2::uuid is null or exists (select from shiplock.events where position = $1 and id = $2)
  as "hasKnownEvent"`;

const ANOTHER_DATABASE: Loss = {
  cause: 'database_changed',
  detail: 'The database is a copy of the one that held the log, such as a restored dump.',
};
const FAILOVER: Loss = {
  cause: 'database_changed',
  detail: 'A standby or a base backup was promoted, and the replicas could not show that it has every event.',
};

/** The log is in the database, so it has lost history if the database is another, or lacks an event that it confirmed. */
export class PostgresLossDetector extends LossDetector<Found> {
  private known = NOTHING_KNOWN;
  private readonly rollCall = new RollCall(this.database);

  /** What goes with every commit, so that the database itself refuses one that meets another history. */
  get checked(): Checked | undefined {
    return this.epoch === undefined ? undefined : { version: this.lastTrusted!.version, known: this.known };
  }

  override get missesPromotions(): boolean {
    return this.lastTrusted?.timeline === null;
  }

  /** Takes in the reply to a commit. It throws if the reply comes too late to count: a check has begun without it. */
  noteConfirmed({ version }: Checked, last: KnownEvent, now: number): void {
    if (version !== this.checked?.version)
      throw new StoreUnavailableError(`${this.database.description} may have changed during an append.`);
    this.known = last;
    this.lastContactAt = now;
  }

  async close(): Promise<void> {
    if (this.lastTrusted?.isSynchronous) await this.rollCall.leave(this.lastTrusted);
  }

  protected read(): Promise<Found> {
    return this.readRecord(HAS_KNOWN_EVENT, [this.known.position, this.known.id]);
  }

  protected async judge(record: Found): Promise<Verdict> {
    const isSameTimeline = record.timeline === record.recordedTimeline;
    const isIntact = record.isSameDatabase && isSameTimeline && record.hasKnownEvent;
    if (this.epoch !== undefined && !(isIntact && record.version === this.lastTrusted?.version)) {
      // Only in doubt does the known event stay as it is, so the record is read again.
      this.doubt();
      return 'changed';
    }
    if (!record.isSameDatabase) return this.lose(ANOTHER_DATABASE, record);
    if (!record.hasKnownEvent && !this.isCovered(record)) return this.lose(LOG_SHORTENED, record);
    if (!isSameTimeline) return this.judgeFailover(record);
    if (record.isSynchronous) await this.rollCall.attend(record);
    return 'whole';
  }

  protected forgetKnownEvent(): void {
    this.known = NOTHING_KNOWN;
  }

  /**
   * Under asynchronous replication, no one can show that nothing was lost: a replica may have started, granted a claim
   * and stopped, all in the lost part. Under synchronous replication the list of replicas is itself on the standby.
   */
  private async judgeFailover(record: Found): Promise<Verdict> {
    const before = this.lastTrusted;
    const isWitness =
      before?.isSynchronous === true &&
      before.timeline === record.recordedTimeline &&
      before.lostAt === record.lostAt;
    if (before && !isWitness) return this.lose(FAILOVER, record);
    const outcome = isWitness ? await this.rollCall.vouch(record) : await this.rollCall.listen(record);
    if (outcome === 'failed') return this.lose(FAILOVER, record);
    return outcome === 'complete' ? 'changed' : 'undecided';
  }

  private async lose(loss: Loss, { lostAt }: Found): Promise<Verdict> {
    await noteLoss(this.database.urgent, loss, lostAt);
    // The recovery that is now due covers it, whatever the clocks of the two servers say.
    this.forgetKnownEvent();
    return 'changed';
  }
}
