import { setImmediate } from 'node:timers/promises';
import type { PGlite } from '@electric-sql/pglite';
import { Database, DatabaseUnavailableError, type Queryable } from '../database.js';
import { meansUnavailable } from '../sql-state.js';
import { DataDirectory } from './data-directory.js';
import { createCluster, keepingExitCode, startPglite } from './durable-pglite.js';
import { runStatement, type StatementResult } from './run-statement.js';

/** PostgreSQL inside this process. It has one session, so calls take turns. */
export class EmbeddedDatabase extends Database {
  readonly shared = false;
  readonly description: string;
  private lastTurn: Promise<unknown> = Promise.resolve();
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
    private readonly pglite: PGlite,
  ) {
    super();
    this.description = `embedded PostgreSQL in ${directory.cluster}`;
  }

  query<Row>(sql: string, values?: readonly unknown[]): Promise<Row[]> {
    return this.inTurn(async () => (await this.run(sql, values)).rows as Row[]);
  }

  transaction<Result>(work: (transaction: Queryable) => Promise<Result>): Promise<Result> {
    return this.inTurn(async () => {
      let open = true;
      const query = async <Row>(sql: string, values?: readonly unknown[]): Promise<Row[]> => {
        await setImmediate();
        if (!open) throw new Error('The transaction has ended.');
        return (await this.run(sql, values)).rows as Row[];
      };
      await this.run('begin');
      try {
        const result = await work({ query }).finally(() => (open = false));
        const { command } = await this.run('commit');
        if (command !== 'COMMIT')
          throw new Error('The transaction was rolled back, as a statement in it failed.');
        return result;
      } catch (error) {
        await this.run('rollback');
        throw error;
      }
    });
  }

  onConnectionLost(): void {}

  close(): Promise<void> {
    return (this.closed ??= this.inTurn(() => keepingExitCode(() => this.pglite.close())).finally(() =>
      this.directory.release(),
    ));
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.closed) return Promise.reject(new DatabaseUnavailableError(`${this.description} is closed.`));
    // PGlite works synchronously, so without this pause a run of calls would keep timers and sockets waiting.
    const turn = this.lastTurn.then(() => setImmediate()).then(work);
    this.lastTurn = turn.catch(() => {});
    return turn;
  }

  private async run(sql: string, values?: readonly unknown[]): Promise<StatementResult> {
    try {
      return await runStatement(this.pglite, sql, values);
    } catch (error) {
      const { code = '', message } = error as NodeJS.ErrnoException;
      if (!meansUnavailable(code)) throw error;
      throw new DatabaseUnavailableError(`${this.description} is unavailable: ${message}`, { cause: error });
    }
  }
}
