import { randomUUID } from 'node:crypto';
import type { Database } from '../../database/database.js';
import type { HistoryRecord } from '../loss/history-record.js';

const RENEW_MS = 5000;
/** A replica that is silent for this long is struck off. What it confirmed lies before that in the database's own log. */
const FORGET_AFTER_SECONDS = 20;
/** Enough for a replica to give up on a silent connection to the old primary, and find the new one. */
const WAIT_FOR_OTHERS_MS = 6000;

/** The list must not change on a server that the replica has not checked, or it would miss those it should wait for. */
const ON_CHECKED_SERVER = '(select version from shiplock.history_version) = $2';

const ATTEND = `
  with struck_off as (
    delete from shiplock.witnesses
    where id <> $1 and seen_at < now() - interval '${FORGET_AFTER_SECONDS} s' and ${ON_CHECKED_SERVER} and $4
  )
  insert into shiplock.witnesses select $1, $3, now() where ${ON_CHECKED_SERVER}
  on conflict (id) do update set timeline = excluded.timeline, seen_at = excluded.seen_at`;

const VOUCH = 'update shiplock.witnesses set timeline = $2, seen_at = now() where id = $1 returning id';

const ACCEPT_TIMELINE = `
  update shiplock.history set timeline = $1
  where ${ON_CHECKED_SERVER} and not exists (select from shiplock.witnesses where timeline is distinct from $1)
  returning timeline`;

export type RollCallOutcome = 'complete' | 'waiting' | 'failed';

/**
 * Shows that a failover lost nothing. Each replica knows only what it confirmed itself, so the new timeline is
 * accepted once every listed replica has found its own newest event in it.
 */
export class RollCall {
  private readonly id = randomUUID();
  private attended: { readonly version: string; readonly at: number } | undefined;
  private waiting: { readonly version: string; readonly until: number } | undefined;

  constructor(private readonly database: Database) {}

  /** Puts this replica on the list, or keeps it there. */
  async attend({ version, timeline }: HistoryRecord): Promise<void> {
    const at = performance.now();
    const sinceLast = this.attended?.version === version ? at - this.attended.at : Infinity;
    if (sinceLast < RENEW_MS) return;
    // After an outage the others look silent too, and they get time to come back.
    await this.write(ATTEND, [this.id, version, timeline, sinceLast < 2 * RENEW_MS]);
    this.attended = { version, at };
  }

  async leave({ version }: HistoryRecord): Promise<void> {
    await this.write(`delete from shiplock.witnesses where id = $1 and ${ON_CHECKED_SERVER}`, [
      this.id,
      version,
    ]);
  }

  /** For a replica that has found all that it confirmed on the new timeline. */
  async vouch(record: HistoryRecord): Promise<RollCallOutcome> {
    if (!(await this.write(VOUCH, [this.id, record.timeline]))) return 'failed';
    return (await this.write(ACCEPT_TIMELINE, [record.timeline, record.version]))
      ? 'complete'
      : this.wait(record);
  }

  /** For a replica that has started since the failover, and so can show nothing. */
  async listen(record: HistoryRecord): Promise<RollCallOutcome> {
    const listed = await this.database.urgent.query('select from shiplock.witnesses limit 1');
    return listed.length > 0 ? this.wait(record) : 'failed';
  }

  private wait({ version }: HistoryRecord): RollCallOutcome {
    if (this.waiting?.version !== version)
      this.waiting = { version, until: performance.now() + WAIT_FOR_OTHERS_MS };
    return performance.now() < this.waiting.until ? 'waiting' : 'failed';
  }

  /** In a transaction for its time limit: while the standby is away, sessions would pile up behind a row's lock. */
  private async write(sql: string, values: readonly unknown[]): Promise<boolean> {
    return (await this.database.transaction((transaction) => transaction.query(sql, values))).length > 0;
  }
}
