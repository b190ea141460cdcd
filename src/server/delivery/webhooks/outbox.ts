import { cameSinceSql } from '../../../../projections/audit/clock-steps.js';
import { VIEWS } from '../../../../projections/view.js';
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
    await this.run(
      'insert into shiplock.webhook_cursors (receiver, since, since_shift_ms) values ($1, $2, $3) on conflict do nothing',
      isoTime(clock.now()),
      clock.shiftMs(),
    );
  }

  async cursor(): Promise<Cursor | undefined> {
    const sql = `select since, since_shift_ms as "sinceShiftMs", sent_through as "sentThrough",
                   version as "historyVersion"
                 from shiplock.webhook_cursors, shiplock.history_version where receiver = $1`;
    return (await this.run<Cursor>(sql))[0];
  }

  async moveTo(seq: number, from: Cursor): Promise<void> {
    const sql = `update shiplock.webhook_cursors set sent_through = $2
                 where receiver = $1 and (select version from shiplock.history_version) = $3`;
    await this.run(sql, seq, from.historyVersion);
  }

  async setAside({ seq, attempts }: Retry, dueAt: number): Promise<void> {
    await this.run(
      `insert into shiplock.webhook_retries values ($1, $2, $3, $4)
       on conflict (receiver, seq) do update set attempts = excluded.attempts, due_at = excluded.due_at`,
      seq,
      attempts,
      isoTime(dueAt),
    );
  }

  /** Sets aside every event of `types` that lies between the cursor and `seq`, to be sent in order from `dueAt`. */
  async setAsideBefore(seq: number, types: readonly string[], dueAt: number): Promise<void> {
    await this.run(
      `insert into shiplock.webhook_retries
       select receiver, seq, 1, $4 from shiplock.webhook_cursors, ${VIEWS}.audit
       where receiver = $1 and seq > sent_through and seq < $2 and type = any($3::text[])
         and ${cameSinceSql('since', 'since_shift_ms')}
       on conflict do nothing`,
      seq,
      types,
      isoTime(dueAt),
    );
  }

  async dueRetry(now: number, head: number): Promise<Retry | undefined> {
    const sql = `select seq, attempts from shiplock.webhook_retries
                 where receiver = $1 and due_at <= $2 and seq <= $3 order by due_at, seq limit 1`;
    return (await this.run<Retry>(sql, isoTime(now), head))[0];
  }

  async forget({ seq }: Retry): Promise<void> {
    await this.run('delete from shiplock.webhook_retries where receiver = $1 and seq = $2', seq);
  }

  private run<Row>(sql: string, ...values: unknown[]): Promise<Row[]> {
    return this.database.query<Row>(sql, [this.receiver, ...values]);
  }
}
