import pg from 'pg';
import { columnTypes } from './column-types.js';
import { Database, DatabaseUnavailableError, type Queryable, type TransactionOptions } from './database.js';
import { Pacer } from './pacer.js';
import { endsSession, meansUnavailable, READ_ONLY } from './sql-state.js';
import { type StatementResult, workAndCommit } from './transaction.js';

/** How long a call waits for a connection and its first answer together, and then for each further answer. */
const TIMEOUT_MS = 3000;
const CONNECTIONS = 5;
const URGENT_CONNECTIONS = 7;
const SEARCH_CONNECTIONS = 6;

// The server gives up a little before we do, so that a slow statement does not cost the connection. Its statement
// timeout never covers the commit. The idle timeout takes a paused replica's locks away.
// Compiling a statement takes longer than running any of ours.
const BEGIN = `begin isolation level read committed; set local jit = off;
  set local statement_timeout = ${TIMEOUT_MS - 300}; set local idle_in_transaction_session_timeout = 5000`;
const BEGIN_SLOW = `begin isolation level read committed;
  set local statement_timeout = 0; set local lock_timeout = 0; set local idle_in_transaction_session_timeout = 0`;

/** A PostgreSQL server, through pools that replace broken connections by themselves. */
export class PostgresDatabase extends Database {
  readonly shared = true;
  readonly description: string;
  private readonly pool: pg.Pool;
  private readonly urgentPool: pg.Pool;
  private readonly searchPool: pg.Pool;
  private readonly pacer = new Pacer();
  private readonly listeners: (() => void)[] = [];
  private readonly connections = new Set<pg.PoolClient>();
  /** Connections made before the latest loss. They may be dead too, and finding out would cost a timeout each. */
  private readonly suspect = new WeakSet<pg.PoolClient>();
  private readonly broken = new WeakMap<pg.PoolClient, DatabaseUnavailableError>();
  private closed: Promise<void> | undefined;

  constructor(url: string) {
    super();
    this.description = describe(url);
    this.pool = this.createPool(url, CONNECTIONS);
    this.urgentPool = this.createPool(url, URGENT_CONNECTIONS);
    this.searchPool = this.createPool(url, SEARCH_CONNECTIONS);
  }

  query<Row>(sql: string, values?: readonly unknown[]): Promise<Row[]> {
    return this.queryOn(this.pool, sql, values);
  }

  transaction<Result>(
    work: (transaction: Queryable) => Promise<Result>,
    options?: TransactionOptions,
  ): Promise<Result> {
    return this.transactionOn(this.pool, work, options);
  }

  override get urgent(): Database['urgent'] {
    return {
      query: (sql, values) => this.queryOn(this.urgentPool, sql, values),
      transaction: (work, options) => this.transactionOn(this.urgentPool, work, options),
    };
  }

  override get searches(): Queryable {
    return {
      query: async <Row>(sql: string, values?: readonly unknown[]) => {
        const rows = await this.transactionOn(this.searchPool, (limited) => limited.query<Row>(sql, values));
        return this.pacer.handOver(rows);
      },
    };
  }

  onConnectionLost(listener: () => void): void {
    this.listeners.push(listener);
  }

  close(): Promise<void> {
    const pools = [this.pool, this.urgentPool, this.searchPool];
    return (this.closed ??= Promise.all(pools.map((pool) => pool.end())).then(() => {
      // A server that never answers the goodbye must not keep the process alive.
      for (const client of this.connections) client.connection.stream.destroy();
    }));
  }

  private createPool(url: string, max: number): pg.Pool {
    const pool = new pg.Pool({
      max,
      connectionString: url,
      fallback_application_name: 'shiplock',
      types: columnTypes,
      connectionTimeoutMillis: TIMEOUT_MS,
      // One connection always stays, so that a change of server cannot pass unnoticed.
      min: 1,
      idleTimeoutMillis: 60_000,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
    });
    pool.on('connect', (client) => {
      this.connections.add(client);
      client.on('error', (error) => this.drop(client, error));
      // A cancelled wait for the synchronous standby is reported as a success, with only this warning before it.
      client.on('notice', ({ routine, message }) => {
        if (routine === 'SyncRepWaitForLSN') this.drop(client, new Error(message));
      });
      client.on('end', () => this.connections.delete(client));
    });
    // The pool repeats an idle client's error, which the listener above has handled.
    pool.on('error', () => {});
    return pool;
  }

  private async queryOn<Row>(pool: pg.Pool, sql: string, values?: readonly unknown[]): Promise<Row[]> {
    const startedAt = performance.now();
    const client = await this.checkOut(pool);
    try {
      return (await this.send(client, sql, values, timeLeft(startedAt))).rows as Row[];
    } finally {
      this.checkIn(client);
    }
  }

  private async transactionOn<Result>(
    pool: pg.Pool,
    work: (transaction: Queryable) => Promise<Result>,
    { slow = false }: TransactionOptions = {},
  ): Promise<Result> {
    const startedAt = performance.now();
    const timeoutMs = slow ? Infinity : TIMEOUT_MS;
    const client = await this.checkOut(pool);
    try {
      await this.send(client, slow ? BEGIN_SLOW : BEGIN, undefined, timeLeft(startedAt));
      return await workAndCommit((sql, values) => this.send(client, sql, values, timeoutMs), work);
    } catch (error) {
      await this.send(client, 'rollback', undefined, TIMEOUT_MS).catch(() => this.suspect.add(client));
      throw error;
    } finally {
      this.checkIn(client);
    }
  }

  private async checkOut(pool: pg.Pool): Promise<pg.PoolClient> {
    for (;;) {
      let client: pg.PoolClient;
      try {
        client = await pool.connect();
      } catch (error) {
        throw this.unavailable(error as Error);
      }
      if (!this.suspect.has(client)) return client;
      this.checkIn(client);
    }
  }

  private checkIn(client: pg.PoolClient): void {
    const discard = this.suspect.has(client);
    client.release(discard);
    if (discard) client.connection.stream.destroy();
  }

  private send(
    client: pg.PoolClient,
    sql: string,
    values: readonly unknown[] | undefined,
    timeoutMs: number,
  ): Promise<StatementResult> {
    return new Promise((resolve, reject) => {
      const failure = this.broken.get(client);
      if (failure) return reject(failure);
      let answered = false;
      // Hanging up, unlike a cancel request, cannot make an unreplicated commit look successful.
      const giveUp = (): void => {
        if (!answered) reject(this.drop(client, new Error(`no answer within ${TIMEOUT_MS} ms`)));
      };
      // If it was this process that stalled, the answer is waiting to be read: let that happen first.
      const timer = timeoutMs < Infinity ? setTimeout(setImmediate, Math.ceil(timeoutMs), giveUp) : undefined;
      client.query(sql, values as unknown[], (error: Error | null, result) => {
        answered = true;
        clearTimeout(timer);
        if (error) reject(this.explain(client, error));
        else if (this.broken.has(client)) reject(this.broken.get(client)!);
        else resolve(Array.isArray(result) ? (result.at(-1) as StatementResult) : result);
      });
    });
  }

  private explain(client: pg.PoolClient, error: Error): Error {
    if (!(error instanceof pg.DatabaseError)) {
      return client.connection.stream.destroyed ? this.drop(client, error) : error;
    }
    const code = error.code ?? '';
    // A read-only server is likely a demoted one, and only a new connection can reach its successor.
    if (error.severity === 'FATAL' || endsSession(code) || code === READ_ONLY)
      return this.drop(client, error);
    return meansUnavailable(code) ? this.unavailable(error) : error;
  }

  /** Gives up on a connection, and returns the error for whoever was using it. */
  private drop(client: pg.PoolClient, cause: Error): DatabaseUnavailableError {
    let failure = this.broken.get(client);
    if (!failure) {
      this.broken.set(client, (failure = this.unavailable(cause)));
      client.connection.stream.destroy();
      this.suspect.add(client);
      for (const other of this.connections) this.suspect.add(other);
      for (const listener of this.listeners) listener();
    }
    return failure;
  }

  private unavailable(cause: NodeJS.ErrnoException): DatabaseUnavailableError {
    // A host name with several addresses fails with an error that has a code and no message.
    const reason = cause.message || cause.code;
    return new DatabaseUnavailableError(`${this.description} is unavailable: ${reason}`, { cause });
  }
}

/** A call that queued long for the pool still gets a moment, or mere overload would look like a dead server. */
function timeLeft(startedAt: number): number {
  return Math.max(startedAt + TIMEOUT_MS - performance.now(), 1000);
}

function describe(url: string): string {
  const invalid = 'The database URL must look like postgres://user:password@host:5432/database';
  if (!/^postgres(ql)?:\/\//.test(url)) throw new Error(`${invalid}.`);
  try {
    const { host, port, database } = new pg.Client({ connectionString: url });
    return `PostgreSQL at ${host}:${port}/${database}`;
  } catch (error) {
    // The parser's own error is left out as a cause because it can carry the URL.
    // eslint-disable-next-line preserve-caught-error
    throw new Error(`${invalid}, with special characters percent-encoded (${(error as Error).message}).`);
  }
}
