// What a holder needs besides the log, if it has signed in with a session or a JWT.
import { z } from 'zod';
import type { Queryable } from '../../database/database.js';

export const rowSchema = z.object({
  table: z.enum(['sessions', 'provider_keys']),
  row: z.record(z.string(), z.unknown()),
});
export type BackupRow = z.infer<typeof rowSchema>;

export interface Credentials {
  /** The keys of claim handles are derived from it. */
  readonly claimKeySecret?: string | undefined;
  readonly rows: readonly BackupRow[];
}

/** An epoch means nothing in another store, so a session that a recovery has expired is written as expired. */
const READ_ROWS = `
  select 'provider_keys' as "table", to_json(provider_keys) as row from shiplock.provider_keys
  union all
  select 'sessions', to_json(session) from (
    select token_hash, login_code_hash, principal, issuer, provider, claims, keep_until,
      case when epoch < lost_at then 0 else expires_at end as expires_at
    from shiplock.sessions, shiplock.history where token_hash is not null order by sessions.id) session`;

const WRITE_ROWS: Record<BackupRow['table'], string> = {
  provider_keys: `
    insert into shiplock.provider_keys select * from json_populate_recordset(null::shiplock.provider_keys, $1::text::json)
    on conflict (issuer) do update set body = excluded.body`,
  sessions: `
    insert into shiplock.sessions
      (token_hash, login_code_hash, principal, issuer, provider, claims, keep_until, expires_at, epoch)
    select token_hash, login_code_hash, principal, issuer, provider, claims, keep_until, expires_at,
      (select lost_at from shiplock.history)
    from json_populate_recordset(null::shiplock.sessions, $1::text::json)
    on conflict do nothing`,
};

export async function readClaimKeySecret(database: Queryable): Promise<string> {
  const [row] = await database.query<{ secret: string }>('select secret from shiplock.claim_key_secret');
  return row!.secret;
}

export async function readCredentials(database: Queryable): Promise<Credentials> {
  return { claimKeySecret: await readClaimKeySecret(database), rows: await database.query(READ_ROWS) };
}

/** The sessions join the store's present epoch, so a loss that is noted afterwards makes them expire. */
export async function writeCredentials(
  database: Queryable,
  { claimKeySecret, rows }: Credentials,
): Promise<void> {
  if (claimKeySecret)
    await database.query('update shiplock.claim_key_secret set secret = $1', [claimKeySecret]);
  for (const [table, statement] of Object.entries(WRITE_ROWS)) {
    const ofTable = rows.filter((each) => each.table === table).map(({ row }) => row);
    await database.query(statement, [JSON.stringify(ofTable)]);
  }
}
