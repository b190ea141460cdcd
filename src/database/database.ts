/** Something that runs SQL: the database itself, or one of its transactions. */
export interface Queryable {
  /**
   * Runs one statement. `int8` comes back as a number, `json` parsed, `timestamptz` as a Date.
   * Without `values`, `sql` may hold several statements, and the rows are those of the last.
   */
  query<Row = Record<string, unknown>>(sql: string, values?: readonly unknown[]): Promise<Row[]>;
}

export interface TransactionOptions {
  /** Lifts the time limits, for maintenance such as migrations, rebuilds and restores. */
  readonly slow?: boolean;
}

/**
 * PostgreSQL, through `pg` or embedded as PGlite. A call that the database cannot answer in time rejects with
 * `DatabaseUnavailableError`. Nothing relies on session state, so a transaction-mode pooler may sit in between.
 */
export abstract class Database implements Queryable {
  /** Whether other processes, and so other replicas, can use this database at the same time. */
  abstract readonly shared: boolean;

  /** Which database this is, for logs and errors. It never holds a password. */
  abstract readonly description: string;

  abstract query<Row = Record<string, unknown>>(sql: string, values?: readonly unknown[]): Promise<Row[]>;

  /** Commits when `work` resolves. `work` must use only `transaction`: the embedded database has one session. */
  abstract transaction<Result>(
    work: (transaction: Queryable) => Promise<Result>,
    options?: TransactionOptions,
  ): Promise<Result>;

  /** The same database for what commands wait on, through connections that a crowd of readers cannot take. */
  get urgent(): Pick<Database, 'query' | 'transaction'> {
    return this;
  }

  /**
   * The same database for statements whose cost is up to a caller, such as a list with any filters. They share a few
   * connections of their own, and the server stops one that runs too long, so that it is not taken for a lost connection.
   */
  get searches(): Queryable {
    return this;
  }

  /** Reports each broken connection: after one, the server behind the address may be another, with less data. */
  abstract onConnectionLost(listener: () => void): void;

  abstract close(): Promise<void>;
}

/** The database did not answer, or cannot work now (down, full, read-only). A write's outcome is unknown. */
export class DatabaseUnavailableError extends Error {
  override readonly name = 'DatabaseUnavailableError';
}
