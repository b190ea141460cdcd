import type { PGlite } from '@electric-sql/pglite';
import { setImmediate } from 'node:timers/promises';
import PQueue from 'p-queue';
import { Database, DatabaseUnavailableError, type Queryable } from '../database.js';
import { Pacer } from '../pacer.js';
import { meansUnavailable } from '../sql-state.js';
import { type StatementResult, workAndCommit } from '../transaction.js';
import { DataDirectory } from './data-directory.js';
import { abandonPglite, createCluster, keepingExitCode, startPglite } from './durable-pglite.js';
import { CrashError, runStatement } from './run-statement.js';
import { Upkeep } from './upkeep.js';

const UPKEEP_INTERVAL_MS = 1000;
const RESTART_INTERVAL_MS = 2000;
/** A call lets urgent ones go first for this long, and no longer, so that a stream of them cannot stop the views. */
const GIVE_WAY_MS = 500;

/** PostgreSQL inside this process. It has one session, so calls take turns, the urgent ones first. */
export class EmbeddedDatabase extends Database {
  readonly shared = false;
  readonly description: string;
  private readonly listeners: (() => void)[] = [];
  private readonly upkeep = new Upkeep(this);
  private upkeepDueAt = performance.now() + UPKEEP_INTERVAL_MS;
  /** Set from a crash, such as a full disk causes, until PostgreSQL has started again. */
  private crash: { readonly error: DatabaseUnavailableError; readonly restartAt: number } | undefined;
  private readonly session = new PQueue({ concurrency: 1 });
  private readonly pacer = new Pacer();
  private closed: Promise<void> | undefined;

  static async open(dataDir: string): Promise<EmbeddedDatabase> {
    const directory = new DataDirectory(dataDir);
    try {
      await directory.prepare(createCluster);
      return new EmbeddedDatabase(directory, await startPglite(directory.cluster));
    } catch (error) {
      directory.release();
      throw error;
    }
  }

  private constructor(
    private readonly directory: DataDirectory,
    private pglite: PGlite,
  ) {
    super();
    this.description = `embedded PostgreSQL in ${directory.cluster}`;
  }

  query<Row>(sql: string, values?: readonly unknown[]): Promise<Row[]> {
    return this.queryWithin(GIVE_WAY_MS, sql, values);
  }

  transaction<Result>(work: (transaction: Queryable) => Promise<Result>): Promise<Result> {
    return this.transactionWithin(GIVE_WAY_MS, work);
  }

  override get urgent(): Database['urgent'] {
    return {
      query: (sql, values) => this.queryWithin(0, sql, values),
      transaction: (work) => this.transactionWithin(0, work),
    };
  }

  override get searches(): Queryable {
    return { query: (sql, values) => this.pacer.run(() => this.query(sql, values)) };
  }

  onConnectionLost(listener: () => void): void {
    this.listeners.push(listener);
  }

  close(): Promise<void> {
    return (this.closed ??= this.session
      .onIdle()
      .then(() => (this.crash ? undefined : keepingExitCode(() => this.pglite.close())))
      .finally(() => this.directory.release()));
  }

  private queryWithin<Row>(giveWayMs: number, sql: string, values?: readonly unknown[]): Promise<Row[]> {
    return this.inTurn(giveWayMs, async () => (await this.send(sql, values)).rows as Row[]);
  }

  private transactionWithin<Result>(
    giveWayMs: number,
    work: (transaction: Queryable) => Promise<Result>,
  ): Promise<Result> {
    return this.inTurn(giveWayMs, async () => {
      await this.send('begin');
      try {
        return await workAndCommit((sql, values) => this.send(sql, values), work);
      } catch (error) {
        if (!this.crash) await this.send('rollback');
        throw error;
      }
    });
  }

  private inTurn<Result>(giveWayMs: number, work: () => Promise<Result>): Promise<Result> {
    if (this.closed) return Promise.reject(new DatabaseUnavailableError(`${this.description} is closed.`));
    const priority = -(performance.now() + giveWayMs);
    const turn = this.session.add(() => this.restartIfDue().then(work), { priority });
    if (performance.now() >= this.upkeepDueAt) void this.keepUp();
    return turn;
  }

  private async keepUp(): Promise<void> {
    this.upkeepDueAt = Infinity;
    // A failed chore is tried again in a later round. Whatever made it fail reaches callers through their own calls.
    await this.upkeep.run().catch(() => {});
    this.upkeepDueAt = performance.now() + UPKEEP_INTERVAL_MS;
  }

  private async send(sql: string, values?: readonly unknown[]): Promise<StatementResult> {
    // PGlite works synchronously, so without this pause a run of statements would keep timers and sockets waiting.
    await setImmediate();
    if (this.crash) throw this.crash.error;
    try {
      return await runStatement(this.pglite, sql, values);
    } catch (error) {
      if (error instanceof CrashError) {
        abandonPglite(this.pglite);
        throw this.noteCrash(error);
      }
      const failure = error as NodeJS.ErrnoException;
      throw meansUnavailable(failure.code ?? '') ? this.unavailable(failure) : failure;
    }
  }

  private async restartIfDue(): Promise<void> {
    if (!this.crash || performance.now() < this.crash.restartAt) return;
    try {
      this.pglite = await startPglite(this.directory.cluster);
      this.crash = undefined;
    } catch (error) {
      this.noteCrash(error as Error);
    }
  }

  private noteCrash(cause: Error): DatabaseUnavailableError {
    const error = this.unavailable(cause);
    this.crash = { error, restartAt: performance.now() + RESTART_INTERVAL_MS };
    for (const listener of this.listeners) listener();
    return error;
  }

  private unavailable(cause: Error): DatabaseUnavailableError {
    return new DatabaseUnavailableError(`${this.description} is unavailable: ${cause.message}`, { cause });
  }
}
