import type { Database } from '../../database/database.js';

const SLICE_MS = 25;
const LONGEST_WAIT_MS = 300;
/** Each turn holds a connection. */
const MOST_TURNS_AT_ONCE = 3;

interface Turn {
  readonly end: () => void;
  isInUse: boolean;
  isOver: boolean;
}

/**
 * Lets replicas take turns at a contested stream. One that appends back to back would win every race for the next
 * revision, and starve another's heartbeat. Turns give fairness only: the expected revision gives safety, so a
 * replica that cannot get a turn goes on without one.
 */
export class Turns {
  private readonly turns = new Map<string, Turn>();

  constructor(private readonly database: Database) {}

  /** Resolves when it is this replica's turn, or has given up on that. Call `rest` after the append. */
  take(stream: string): Promise<void> | undefined {
    const held = this.turns.get(stream);
    if (held) held.isInUse = true;
    if (held || !this.database.shared || this.turns.size >= MOST_TURNS_AT_ONCE) return undefined;

    return new Promise((begin) => {
      const ended = new Promise<void>((end) => this.turns.set(stream, { end, isInUse: true, isOver: false }));
      const turn = this.turns.get(stream) as Turn;
      const beginSlice = (): void => {
        setTimeout(() => this.finishSlice(stream, turn), SLICE_MS);
        begin();
      };
      this.database.urgent
        .transaction(async (transaction) => {
          await transaction.query(
            `select set_config('lock_timeout', $1, true), pg_advisory_xact_lock(hashtext('shiplock turn'), hashtext($2))`,
            [String(LONGEST_WAIT_MS), stream],
          );
          beginSlice();
          await ended;
        })
        .catch(beginSlice);
    });
  }

  /** Passes the turn on, or with `expectsMore` keeps it for the rest of its slice. */
  rest(stream: string, expectsMore: boolean): void {
    const turn = this.turns.get(stream);
    if (!turn) return;
    turn.isInUse = false;
    if (turn.isOver || !expectsMore) {
      this.turns.delete(stream);
      turn.end();
    }
  }

  private finishSlice(stream: string, turn: Turn): void {
    turn.isOver = true;
    if (!turn.isInUse && this.turns.get(stream) === turn) this.rest(stream, false);
  }
}
