import type { Queryable } from '../../database/database.js';

/** A replica keeps its seniority through an outage of up to this long. */
const FORGET_AFTER_MS = 24 * 3600 * 1000;

export interface Peer {
  readonly id: string;
  /** Of its admin token, salted with its id. */
  readonly fingerprint: string;
  /** Whether that token came from SHIPLOCK_ADMIN_TOKEN. */
  readonly isConfigured: boolean;
  /** Whether that token's file has been changed, so that its next start will use another. */
  readonly isReplaced: boolean;
}

/** Records that a replica runs, and gives all that have done so within `withinMs`, the oldest first. */
export async function checkIn(
  database: Queryable,
  { id, fingerprint, isConfigured, isReplaced }: Peer,
  steadyNow: number,
  withinMs: number,
): Promise<Peer[]> {
  await database.query(
    `with forgotten as (delete from shiplock.replicas where abs(seen_at - $5) > $6 and id <> $1)
     insert into shiplock.replicas (id, token_fingerprint, is_configured, is_replaced, seen_at)
     values ($1, $2, $3, $4, $5)
     on conflict (id) do update set is_replaced = excluded.is_replaced, seen_at = excluded.seen_at
     returning set_config('synchronous_commit', 'off', true)`,
    [id, fingerprint, isConfigured, isReplaced, steadyNow, FORGET_AFTER_MS],
  );
  return database.query<Peer>(
    `select id, token_fingerprint as fingerprint, is_configured as "isConfigured", is_replaced as "isReplaced"
     from shiplock.replicas where abs(seen_at - $1) <= $2 order by seniority`,
    [steadyNow, withinMs],
  );
}

export async function checkOut(database: Queryable, id: string): Promise<void> {
  await database.query(
    `delete from shiplock.replicas where id = $1 returning set_config('synchronous_commit', 'off', true)`,
    [id],
  );
}
