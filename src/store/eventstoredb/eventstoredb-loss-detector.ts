import { randomUUID } from 'node:crypto';
import type { Database } from '../../database/database.js';
import { HistoryInDoubtError } from '../errors.js';
import { LOG_START, type Position, type StoredEvent } from '../event-store.js';
import { type HistoryRecord, LOG_SHORTENED, noteLoss } from '../loss/history-record.js';
import { LossDetector, type RecoverySteps, type Verdict } from '../loss/loss-detector.js';
import { appendEvents, readForwards, readLast, readLogEnd } from './calls.js';
import type { Attempt, Connection } from './connection.js';
import type { Namespace } from './namespace.js';
import { packPosition } from './positions.js';

export type KnownEvent = Pick<StoredEvent, 'stream' | 'revision' | 'id' | 'position'>;
type EventRef = Omit<KnownEvent, 'position'>;

interface Found extends HistoryRecord {
  readonly lastEvent: EventRef | null;
  readonly logEnd: string;
}

// The views' next commit takes it to disk, so it need not wait for that itself.
const SAVE_EVENT = `
  update shiplock.history set last_event = $2, last_event_position = $3
  where lost_at = $1 and last_event_position < $3 returning set_config('synchronous_commit', 'off', true)`;
const SAVE_END = 'update shiplock.history set log_end = $2 where lost_at = $1 and log_end < $2';
const FORGET_LOG = 'update shiplock.history set last_event = null, last_event_position = 0, log_end = 0';

/**
 * The log is outside the database, so the database can remember how far it reached, for replicas that start later.
 * A change of the database itself loses no event.
 */
export class EventStoreDbLossDetector extends LossDetector<Found> {
  private known: KnownEvent | undefined;
  private savedPosition = LOG_START;

  constructor(
    database: Database,
    private readonly connection: Connection,
    private readonly namespace: Namespace,
    forgetCaches: () => void,
  ) {
    super(database, forgetCaches);
  }

  noteConfirmed({ stream, revision, id, position }: KnownEvent): void {
    if (this.epoch !== undefined && position > (this.known?.position ?? LOG_START))
      this.known = { stream, revision, id, position };
  }

  /** The next link may lead to a shorter log. Another replica may meet it first, so it is told what this one knew. */
  linkLost(): void {
    this.doubt();
    // If this fails, this replica's own check still covers what it knew.
    this.save().catch(() => {});
  }

  /** Records an event before followers get it, so that the views never hold one whose loss would pass unnoticed. */
  async beforeDelivering(event: KnownEvent): Promise<void> {
    if (this.epoch === undefined) throw new HistoryInDoubtError();
    this.noteConfirmed(event);
    await this.save();
  }

  close(): Promise<void> {
    return this.save();
  }

  protected read(): Promise<Found> {
    return this.readRecord('last_event as "lastEvent", log_end::text as "logEnd"');
  }

  protected async judge(record: Found, steps: RecoverySteps): Promise<Verdict> {
    const { lostAt, lastEvent, logEnd } = record;
    const expected = [lastEvent, this.isCovered(record) ? undefined : this.known];
    const holdsEvents = (): Promise<boolean> =>
      this.connection.call((attempt) => this.holds(attempt, expected));
    const end = await this.readEnd();
    // On a shared server, the views' checkpoint can lie among the events of others.
    const isLongEnough = end >= BigInt(logEnd);
    if (isLongEnough && (await holdsEvents())) {
      if (end > BigInt(logEnd)) await this.database.query(SAVE_END, [lostAt, String(end)]);
      return 'whole';
    }

    // A leader that was cut off answers reads from an old copy, but it cannot take a write.
    this.doubt();
    const probed = await this.connection.call((attempt) => this.probe(attempt));
    if (probed > BigInt(logEnd) && (await holdsEvents())) return 'changed';
    await this.database.transaction(
      async (transaction) => {
        if (!(await noteLoss(transaction, record.pendingLoss ?? LOG_SHORTENED, lostAt))) return;
        await transaction.query(FORGET_LOG);
        await steps.discardViews(transaction);
      },
      { slow: true },
    );
    this.forgetKnownEvent();
    return 'changed';
  }

  protected forgetKnownEvent(): void {
    this.known = undefined;
    this.savedPosition = LOG_START;
  }

  private async save(): Promise<void> {
    const { known, lastTrusted } = this;
    if (!known || !lastTrusted || known.position <= this.savedPosition) return;
    const { position, ...event } = known;
    await this.database.query(SAVE_EVENT, [lastTrusted.lostAt, JSON.stringify(event), String(position)]);
    if (known === this.known) this.savedPosition = position;
  }

  private async readEnd(): Promise<Position> {
    const [end] = await this.connection.call((attempt) => readLogEnd(attempt, 1));
    return end ? packPosition(end.position!) : LOG_START;
  }

  private async holds(attempt: Attempt, events: readonly (EventRef | null | undefined)[]): Promise<boolean> {
    for (const event of events) {
      if (!event) continue;
      const [found] = await readForwards(attempt, this.namespace.qualify(event.stream), event.revision, 1);
      // A read skips the events that were erased.
      const isErased = found !== undefined && found.revision > event.revision;
      if (found?.id !== event.id && !isErased) return false;
    }
    return true;
  }

  /** Writes to a stream of no meaning, and gives the position that the log had reached. */
  private async probe(attempt: Attempt): Promise<Position> {
    const stream = this.namespace.probeStream;
    const revision = Number((await readLast(attempt, stream))?.revision ?? -1);
    const events = [{ id: randomUUID(), type: 'LeaderProbed', json: '{}' }];
    // A conflict means that another replica's probe has just been written.
    await appendEvents(attempt, { stream, revision, events });
    return packPosition((await readLast(attempt, stream))!.position!);
  }
}
