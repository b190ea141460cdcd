import type { Database, Queryable } from '../../database/database.js';
import { Alarm } from '../../runtime/alarm.js';

const SLICE_MS = 25;
const LONGEST_WAIT_MS = 300;
/** Each lock holds a connection. */
const MOST_LOCKS_AT_ONCE = 3;

const TAKE_LOCK = `select set_config('lock_timeout', $1, true), pg_advisory_xact_lock(hashtext('shiplock turn'), hashtext($2))`;
const FIND_RIVAL = `select from pg_locks
  where not granted and classid = hashtext('shiplock turn')::oid and objid = hashtext($1)::oid limit 1`;

interface HeldLock {
  /** Rung when the lock is given up. */
  readonly alarm: Alarm;
  isInUse: boolean;
  wasUsedInSlice: boolean;
  isOver: boolean;
}

/**
 * Lets replicas alternate at a contested stream. One that appends back to back would win every race for the next
 * revision, and starve another's heartbeat. The lock gives fairness only: the expected revision gives safety, so a
 * replica that cannot get it goes on without.
 */
export class StreamFairnessLock {
  private readonly locks = new Map<string, HeldLock>();

  constructor(private readonly database: Database) {}

  /** Resolves when this replica has the lock, or has given up on it. Call `release` after the append. */
  take(stream: string): Promise<void> | undefined {
    const held = this.locks.get(stream);
    if (held) held.isInUse = held.wasUsedInSlice = true;
    if (held || !this.database.shared || this.locks.size >= MOST_LOCKS_AT_ONCE) return undefined;

    const lock: HeldLock = { alarm: new Alarm(), isInUse: true, wasUsedInSlice: true, isOver: false };
    this.locks.set(stream, lock);
    return new Promise((begin) => {
      this.database.urgent
        .transaction(async (transaction) => {
          await transaction.query(TAKE_LOCK, [String(LONGEST_WAIT_MS), stream]);
          begin();
          while (await this.mayKeep(transaction, stream, lock));
          lock.isOver = true;
          if (!lock.isInUse && this.locks.get(stream) === lock) this.locks.delete(stream);
          while (this.locks.get(stream) === lock) await lock.alarm.wait(LONGEST_WAIT_MS);
        })
        .catch(() => {
          begin();
          // It goes on without the lock for one slice. If it is still losing races then, it asks again.
          setTimeout(() => this.locks.get(stream) === lock && this.locks.delete(stream), SLICE_MS);
        });
    });
  }

  /** Passes the lock on, or with `expectsMore` keeps it for the rest of its slice. */
  release(stream: string, expectsMore: boolean): void {
    const lock = this.locks.get(stream);
    if (!lock) return;
    lock.isInUse = false;
    if (lock.isOver || !expectsMore) {
      this.locks.delete(stream);
      lock.alarm.ring();
    }
  }

  /** Waits out a slice. Passing a lock on holds up the stream, so a busy one is kept for as long as no one else wants it. */
  private async mayKeep(transaction: Queryable, stream: string, lock: HeldLock): Promise<boolean> {
    lock.wasUsedInSlice = false;
    await lock.alarm.wait(SLICE_MS);
    const isWorthKeeping =
      this.locks.get(stream) === lock && lock.wasUsedInSlice && this.locks.size < MOST_LOCKS_AT_ONCE;
    return isWorthKeeping && (await transaction.query(FIND_RIVAL, [stream])).length === 0;
  }
}
