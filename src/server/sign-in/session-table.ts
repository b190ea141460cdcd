import { LIMITS } from '../../contract/index.js';
import type { Queryable } from '../../database/database.js';

export interface StoredSession {
  readonly tokenHash: string | null;
  readonly loginCodeHash: string | null;
  readonly principal: string;
  readonly issuer: string;
  readonly provider: string;
  /** JSON. */
  readonly claims: string;
  readonly epoch: number;
  readonly expiresAt: number;
  readonly keepUntil: number;
}

export interface SessionCount {
  readonly name: string;
  readonly browsers: number;
  readonly terminals: number;
  readonly expiresAt: number;
}

const COLUMNS = `token_hash as "tokenHash", login_code_hash as "loginCodeHash", principal, issuer, provider, claims,
  epoch, expires_at as "expiresAt", keep_until as "keepUntil"`;

export function readSessions(database: Queryable, tokenHashes: readonly string[]): Promise<StoredSession[]> {
  return database.query(`select ${COLUMNS} from shiplock.sessions where token_hash = any($1)`, [tokenHashes]);
}

/**
 * Stores a session, and ends the person's oldest ones of its kind beyond the limit. It gives the principal whose session
 * it is, which is another if someone else has confirmed its login code.
 */
export async function insertSession(database: Queryable, session: StoredSession): Promise<string> {
  const { tokenHash, loginCodeHash, principal, issuer, provider, claims, epoch, expiresAt, keepUntil } =
    session;
  const [stored] = await database.query<{ principal: string }>(
    `insert into shiplock.sessions as known
       (token_hash, login_code_hash, principal, issuer, provider, claims, epoch, expires_at, keep_until)
     values ($1, $2, $3, $4, $5, $6, $7, $8, $9)
     on conflict (login_code_hash) do update set principal = known.principal
     returning principal`,
    [tokenHash, loginCodeHash, principal, issuer, provider, claims, epoch, expiresAt, keepUntil],
  );
  await database.query(
    `delete from shiplock.sessions where id in (
       select id from shiplock.sessions where principal = $1 and (login_code_hash is null) = $2
       order by id desc offset $3)`,
    [principal, loginCodeHash === null, LIMITS.sessionsPerPerson],
  );
  return stored!.principal;
}

/** Gives a confirmed login its token, and says whether there is one. A repeat changes nothing. */
export async function attachToken(
  database: Queryable,
  loginCodeHash: string,
  tokenHash: string,
): Promise<boolean> {
  const rows = await database.query(
    `update shiplock.sessions set token_hash = $2
     where login_code_hash = $1
       and (token_hash = $2 or token_hash is null and not exists (select from shiplock.sessions where token_hash = $2))
     returning 1`,
    [loginCodeHash, tokenHash],
  );
  return rows.length > 0;
}

export async function keepSession(database: Queryable, tokenHash: string, until: number): Promise<void> {
  await database.query('update shiplock.sessions set keep_until = $2 where token_hash = $1', [
    tokenHash,
    until,
  ]);
}

/** Gives the hashes of their tokens. */
export async function deleteSessions(
  database: Queryable,
  column: 'token_hash' | 'principal',
  value: string,
): Promise<(string | null)[]> {
  const rows = await database.query<Pick<StoredSession, 'tokenHash'>>(
    `delete from shiplock.sessions where ${column} = $1 returning token_hash as "tokenHash"`,
    [value],
  );
  return rows.map(({ tokenHash }) => tokenHash);
}

export async function deleteOldSessions(database: Queryable, steadyNow: number): Promise<void> {
  await database.query('delete from shiplock.sessions where keep_until <= $1', [steadyNow]);
}

export function countSessions(database: Queryable, now: number, epoch: number): Promise<SessionCount[]> {
  return database.query(
    `select principal as name, count(*) - count(login_code_hash) as browsers, count(login_code_hash) as terminals,
       max(expires_at) as "expiresAt"
     from shiplock.sessions where token_hash is not null and expires_at > $1 and epoch = $2
     group by principal order by principal`,
    [now, epoch],
  );
}

export async function readLoginKey(database: Queryable): Promise<string> {
  const [row] = await database.query<{ key: string }>('select key from shiplock.login_key');
  return row!.key;
}
