import sql, { type Sql } from 'sql-template-tag';
import { cameSince } from '../../../../projections/audit/clock-steps.js';
import { run } from '../../../../projections/sql.js';
import { view } from '../../../../projections/view.js';
import type { Database } from '../../../database/database.js';
import { isoTime } from '../../../domain/index.js';
import type { Clock } from '../../../runtime/clock.js';

export interface Cursor {
  /** When the URL was first configured. Older events are history, even if a restore adds them later. */
  readonly since: Date;
  readonly sinceShiftMs: number;
  /** Every event up to this one has been delivered, passed over or set aside. */
  readonly sentThrough: number;
  /** After a failover or a loss, the numbers that were read with this cursor may belong to other events. */
  readonly historyVersion: string;
}

export interface Retry {
  readonly seq: number;
  readonly attempts: number;
}

/**
 * The durable record of what one receiver is owed: a position in the audit view, and the events set aside before it.
 * Those fall due in steady time.
 */
export class Outbox {
  constructor(
    private readonly database: Database,
    private readonly receiver: string,
  ) {}

  async open(clock: Clock): Promise<void> {
    await this.run(sql`
      insert into shiplock.webhook_cursors (receiver, since, since_shift_ms)
      values (${this.receiver}, ${isoTime(clock.now())}, ${clock.shiftMs()}) on conflict do nothing`);
  }

  async cursor(): Promise<Cursor | undefined> {
    const [cursor] = await this.run<Cursor>(sql`
      select since, since_shift_ms as "sinceShiftMs", sent_through as "sentThrough", version as "historyVersion"
      from shiplock.webhook_cursors, shiplock.history_version where receiver = ${this.receiver}`);
    return cursor;
  }

  async moveTo(seq: number, from: Cursor): Promise<void> {
    await this.run(sql`
      update shiplock.webhook_cursors set sent_through = ${seq}
      where receiver = ${this.receiver} and (select version from shiplock.history_version) = ${from.historyVersion}`);
  }

  async setAside({ seq, attempts }: Retry, dueAt: number): Promise<void> {
    await this.run(sql`
      insert into shiplock.webhook_retries values (${this.receiver}, ${seq}, ${attempts}, ${isoTime(dueAt)})
      on conflict (receiver, seq) do update set attempts = excluded.attempts, due_at = excluded.due_at`);
  }

  /** Sets aside every event that passes `where` and lies between the cursor and `seq`, to be sent in order from `dueAt`. */
  async setAsideBefore(seq: number, cursor: Cursor, where: Sql, dueAt: number): Promise<void> {
    await this.run(sql`
       insert into shiplock.webhook_retries
       select receiver, seq, 1, ${isoTime(dueAt)} from shiplock.webhook_cursors, ${view('audit')}
       where receiver = ${this.receiver} and seq > sent_through and seq < ${seq} and ${where}
         and ${cameSince(cursor.since, cursor.sinceShiftMs)}
       on conflict do nothing`);
  }

  async dueRetry(now: number, head: number): Promise<Retry | undefined> {
    const [retry] = await this.run<Retry>(sql`
      select seq, attempts from shiplock.webhook_retries
      where receiver = ${this.receiver} and due_at <= ${isoTime(now)} and seq <= ${head} order by due_at, seq limit 1`);
    return retry;
  }

  async forget({ seq }: Retry): Promise<void> {
    await this.run(
      sql`delete from shiplock.webhook_retries where receiver = ${this.receiver} and seq = ${seq}`,
    );
  }

  private run<Row>(statement: Sql): Promise<Row[]> {
    return run(this.database, statement);
  }
}
