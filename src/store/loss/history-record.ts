import type { Database, Queryable } from '../../database/database.js';
import { boundStore, OWN_LOG } from '../store-identity.js';

/** Why the log is taken to have lost history. */
export interface Loss {
  readonly cause: 'log_shortened' | 'database_changed' | 'restored' | 'operator';
  /** What was noticed, or the operator's reason. */
  readonly detail: string;
  /** The request that said so, if one did. */
  readonly askedBy?: { readonly principal: string; readonly requestId: string } | undefined;
}

export interface NotedLoss extends Loss {
  /** The time of the machine that noted it, which may be right when the database's is behind. */
  readonly machineTime?: number;
}

export const LOG_SHORTENED: Loss = {
  cause: 'log_shortened',
  detail: 'The log lacks events that it had confirmed.',
};

/** The row of `shiplock.history`, whose definition explains its fields, beside what the database is now. */
export interface HistoryRecord {
  readonly version: string;
  readonly lostAt: number;
  readonly pendingLoss: NotedLoss | null;
  readonly isSameDatabase: boolean;
  readonly recordedTimeline: string | null;
  readonly timeline: string | null;
  readonly isSynchronous: boolean;
  /** The database's time, in milliseconds. */
  readonly now: number;
}

const NOW = `date_part('epoch', clock_timestamp()) * 1000`;

export const HISTORY_COLUMNS = `version, lost_at as "lostAt", pending_loss as "pendingLoss",
  history.identity = found.identity as "isSameDatabase", history.timeline as "recordedTimeline", found.timeline,
  shiplock.is_synchronous() as "isSynchronous", ${NOW} as now`;

export const HISTORY_TABLES =
  'shiplock.history, shiplock.history_version, shiplock.identify_database() found';

/**
 * From now on, every replica needs a recovery in the log before it decides anything. With `lastLostAt`, nothing
 * happens if another loss has been noted since that one, so replicas that notice a loss together note it once.
 */
export async function noteLoss(database: Queryable, loss: Loss, lastLostAt?: number): Promise<boolean> {
  const rows = await database.query(
    `update shiplock.history set pending_loss = $1, lost_at = greatest(ceil(${NOW})::bigint, lost_at + 1),
       (identity, timeline) = (select * from shiplock.identify_database())
     where lost_at = coalesce($2, lost_at) returning lost_at`,
    [JSON.stringify({ ...loss, machineTime: Date.now() } satisfies NotedLoss), lastLostAt ?? null],
  );
  return rows.length > 0;
}

/** Whether the next replica to start would begin a recovery. A standby cannot say what database it is. */
export async function isRecoveryDue(database: Database): Promise<boolean> {
  const rows = await database.query(
    `select from shiplock.history where pending_loss is not null or case when $1 and not pg_is_in_recovery() then
       exists (select from shiplock.identify_database() found
         where (found.identity, found.timeline) is distinct from (history.identity, history.timeline)) end`,
    [(await boundStore(database)) === OWN_LOG],
  );
  return rows.length > 0;
}

export async function noteRecovered(database: Queryable, lostAt: number): Promise<void> {
  await database.query('update shiplock.history set pending_loss = null where lost_at = $1', [lostAt]);
}
