import { Database, DatabaseUnavailableError, type Queryable } from '../../dist/src/database/database.js';
import type { Postgres } from './postgres.js';
import { BLOCKED, Session } from './statement.js';
import type { World } from './world.js';

// The time limits of the real connection pool and its sessions.
const TIMEOUT_MS = 3000;
const STATEMENT_TIMEOUT_MS = 2700;
const TURN_TIMEOUT_MS = 300;
const IDLE_IN_TRANSACTION_MS = 5000;

/** What can happen to one statement. A delayed one may be run after its sender has given up. */
export const MISHAPS = ['lost request', 'lost reply', 'delayed commit', 'delayed reply'] as const;

/** One replica's connections to the simulated database, over a network that can fail. */
export class Link extends Database {
  readonly shared = true;
  readonly description = 'the simulated database';
  trouble: { mishap: (typeof MISHAPS)[number]; probability: number } | undefined;
  /** The newest event that the replica last said it knew. */
  knownPosition = 0;
  /** Hears of each append of events that has been committed, before its sender does. */
  onWrite: (() => void) | undefined;
  private readonly listeners: (() => void)[] = [];

  constructor(
    private readonly world: World,
    private readonly postgres: Postgres,
    private readonly latencyMs: number,
  ) {
    super();
  }

  query<Row>(sql: string, values: readonly unknown[] = []) {
    return this.send<Row>(sql, values, new Session());
  }

  async transaction<Result>(work: (transaction: Queryable) => Promise<Result>) {
    const session = new Session();
    const rollBack = () => (session.isOpen = false);
    let idleTimer: NodeJS.Timeout | undefined;
    const send = <Row>(sql: string, values: readonly unknown[]) => {
      clearTimeout(idleTimer);
      idleTimer = this.world.schedule(this.postgres.process, IDLE_IN_TRANSACTION_MS, rollBack) as any;
      return this.send<Row>(sql, values, session);
    };
    // A connection keeps its statements in order, and none runs after one has failed.
    let last: Promise<unknown> = Promise.resolve();
    const query = <Row>(sql: string, values: readonly unknown[] = []) =>
      (last = last.then(() => send<Row>(sql, values)));
    try {
      await query('begin');
      const result = await work({ query });
      await query('commit');
      return result;
    } catch (error) {
      this.world.schedule(this.postgres.process, this.latency(), rollBack);
      throw error;
    }
  }

  onConnectionLost(listener: () => void) {
    this.listeners.push(listener);
  }

  async close() {}

  private latency() {
    return this.latencyMs * this.world.random.between(0.2, 1.8);
  }

  private send<Row>(sql: string, values: readonly unknown[], session: Session) {
    const { world, postgres, trouble } = this;
    if (sql.includes('known_position')) this.knownPosition = values[10] as number;
    const sender = world.current;
    const mishap = trouble && world.random.chance(trouble.probability) ? trouble.mishap : undefined;
    const travel = (isDelayed: boolean) => (isDelayed ? world.random.between(50, 6000) : this.latency());
    const lockTimeoutMs = sql.includes('lock_timeout') ? TURN_TIMEOUT_MS : STATEMENT_TIMEOUT_MS;

    return new Promise<Row[]>((resolve, reject) => {
      let isSettled = false;
      const settle = (outcome: () => void) => {
        if (!isSettled) outcome();
        isSettled = true;
        clearTimeout(timer);
      };
      const loseConnection = () => {
        this.listeners.forEach((listener) => listener());
        reject(new DatabaseUnavailableError('The connection was lost.'));
      };
      const timer = setTimeout(() => settle(loseConnection), TIMEOUT_MS);
      const reply = (outcome: () => void) =>
        world.schedule(sender, travel(mishap === 'delayed reply'), () => settle(outcome));

      const arrive = (waitedMs: number) => {
        if (postgres.isDown || !session.isOpen || mishap === 'lost request') return reply(loseConnection);
        try {
          const { length } = postgres.log;
          const rows = postgres.execute(sql, values, session);
          if (postgres.log.length > length) this.onWrite?.();
          if (rows !== BLOCKED)
            return reply(mishap === 'lost reply' ? loseConnection : () => resolve(rows as Row[]));
          if (waitedMs > lockTimeoutMs)
            throw new DatabaseUnavailableError('The lock was not granted in time.');
          const pauseMs = this.latency() + waitedMs / 4;
          return world.schedule(postgres.process, pauseMs, () => arrive(waitedMs + pauseMs));
        } catch (error) {
          if (!(error instanceof DatabaseUnavailableError)) throw error;
          return reply(() => reject(error));
        }
      };
      world.schedule(postgres.process, travel(mishap === 'delayed commit'), () => arrive(0));
    });
  }
}
