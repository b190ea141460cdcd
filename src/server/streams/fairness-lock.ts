import type { Database, Queryable } from '../../database/database.js';
import { Alarm } from '../../runtime/alarm.js';

const SLICE_MS = 25;
const LONGEST_WAIT_MS = 300;
/** Each turn holds a connection. */
const MOST_TURNS_AT_ONCE = 3;

const TAKE_LOCK = `select set_config('lock_timeout', $1, true), pg_advisory_xact_lock(hashtext('shiplock turn'), hashtext($2))`;
const FIND_RIVAL = `select from pg_locks
  where not granted and classid = hashtext('shiplock turn')::oid and objid = hashtext($1)::oid limit 1`;

interface Turn {
  /** Rung when the turn is given up. */
  readonly alarm: Alarm;
  isInUse: boolean;
  wasUsedInSlice: boolean;
  isOver: boolean;
}

/**
 * Lets replicas take turns at a contested stream. One that appends back to back would win every race for the next
 * revision, and starve another's heartbeat. StreamFairnessLock give fairness only: the expected revision gives safety, so a
 * replica that cannot get a turn goes on without one.
 */
export class StreamFairnessLock {
  private readonly turns = new Map<string, Turn>();

  constructor(private readonly database: Database) {}

  /** Resolves when it is this replica's turn, or has given up on that. Call `rest` after the append. */
  take(stream: string): Promise<void> | undefined {
    const held = this.turns.get(stream);
    if (held) held.isInUse = held.wasUsedInSlice = true;
    if (held || !this.database.shared || this.turns.size >= MOST_TURNS_AT_ONCE) return undefined;

    const turn: Turn = { alarm: new Alarm(), isInUse: true, wasUsedInSlice: true, isOver: false };
    this.turns.set(stream, turn);
    return new Promise((begin) => {
      this.database.urgent
        .transaction(async (transaction) => {
          await transaction.query(TAKE_LOCK, [String(LONGEST_WAIT_MS), stream]);
          begin();
          while (await this.mayKeep(transaction, stream, turn));
          turn.isOver = true;
          if (!turn.isInUse && this.turns.get(stream) === turn) this.turns.delete(stream);
          while (this.turns.get(stream) === turn) await turn.alarm.wait(LONGEST_WAIT_MS);
        })
        .catch(() => {
          begin();
          // It goes on without the lock for one slice. If it is still losing races then, it asks again.
          setTimeout(() => this.turns.get(stream) === turn && this.turns.delete(stream), SLICE_MS);
        });
    });
  }

  /** Passes the turn on, or with `expectsMore` keeps it for the rest of its slice. */
  rest(stream: string, expectsMore: boolean): void {
    const turn = this.turns.get(stream);
    if (!turn) return;
    turn.isInUse = false;
    if (turn.isOver || !expectsMore) {
      this.turns.delete(stream);
      turn.alarm.ring();
    }
  }

  /** Waits out a slice. Passing a turn on holds up the stream, so a busy one is kept for as long as no one else wants it. */
  private async mayKeep(transaction: Queryable, stream: string, turn: Turn): Promise<boolean> {
    turn.wasUsedInSlice = false;
    await turn.alarm.wait(SLICE_MS);
    const isWorthKeeping =
      this.turns.get(stream) === turn && turn.wasUsedInSlice && this.turns.size < MOST_TURNS_AT_ONCE;
    return isWorthKeeping && (await transaction.query(FIND_RIVAL, [stream])).length === 0;
  }
}
