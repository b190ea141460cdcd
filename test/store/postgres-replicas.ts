import pg from 'pg';
import type { EventStore, Position } from '../../src/store/event-store.js';
import { openStorage } from '../../src/store/open-storage.js';
import { useCleanUp } from '../support/clean-up.js';
import { runSql } from '../support/database.js';
import { until } from '../support/until.js';
import { Follower } from './appends.js';

/** Makes stores, followers and sessions that are closed after each test. */
export function useReplicas() {
  const cleanUp = useCleanUp();
  return {
    cleanUp,

    async openReplica(databaseUrl: string) {
      const storage = await openStorage({ databaseUrl, dataDir: '' });
      cleanUp(() => storage.close());
      return storage;
    },

    follow(store: EventStore, after: Position = 0n) {
      const follower = new Follower(store, after);
      cleanUp(() => follower.stop());
      return follower;
    },

    /** Runs `sql` in a transaction and leaves it open. Resolves with a function that commits it. */
    async holdOpen(url: string, sql: string) {
      const session = new pg.Client({ connectionString: url });
      await session.connect();
      cleanUp(() => session.end());
      await session.query(`begin; ${sql}`);
      return () => session.query('commit');
    },
  };
}

export const TAKE_APPEND_LOCK = `select pg_advisory_xact_lock(hashtextextended('shiplock.events', 0))`;

export function untilWaitingForLocks(url: string, sessions: number) {
  const sql = `select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
  return until(async () => (await runSql(url, sql)).length === sessions);
}
