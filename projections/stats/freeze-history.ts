import type { Queryable } from '../../src/database/database.js';
import {
  type Conditions,
  type ControlEvent,
  EMPTY_CONTROL,
  evolveControl,
  FREEZE_EVENT_TYPES,
} from '../../src/domain/index.js';
import { IS_COVERING } from '../audit/view.js';

/** Any deployer can set freezes, so memory must not grow with them. A wait is rarely older than this many changes. */
const CHANGES_KEPT = 1000;
const EVENTS_PER_QUERY = 500;

export type Restrictions = Pick<Conditions, 'freezes' | 'recovery'>;

/** The part of an event that the audit view keeps, so that following the log and reading the view give the same. */
interface FreezeEvent {
  readonly type: string;
  readonly at: string;
  readonly data: unknown;
}

/** The freezes and recoveries of the recent past. No event of a project says that one held a waiter back. */
export class FreezeHistory {
  /** The number of the last event that it has seen. */
  seq = 0;
  private state = EMPTY_CONTROL;
  private changes: { readonly at: number; readonly restrictions: Restrictions }[] = [
    { at: -Infinity, restrictions: EMPTY_CONTROL },
  ];

  note(seq: number, { type, at, data }: FreezeEvent): void {
    this.seq = seq;
    if (!(FREEZE_EVENT_TYPES as readonly string[]).includes(type)) return;
    this.state = evolveControl(this.state, { type, at, data } as ControlEvent);
    this.changes.push({ at: Date.parse(at), restrictions: this.state });
    if (this.changes.length > CHANGES_KEPT) this.changes.shift();
  }

  /** Reads what other projectors have written, up to the checkpoint, which is at `lastSeq`. */
  async catchUp(transaction: Queryable, schema: string, lastSeq: number): Promise<void> {
    while (this.seq < lastSeq) {
      const rows = await transaction.query<{ seq: number; type: string; at: Date; body: string }>(
        `select seq, type, at, body from ${schema}.audit_decisions where ${IS_COVERING} and seq > $1
         order by seq limit ${EVENTS_PER_QUERY}`,
        [this.seq],
      );
      for (const { seq, type, at, body } of rows)
        this.note(seq, { type, at: at.toISOString(), data: JSON.parse(body) });
      if (rows.length < EVENTS_PER_QUERY) this.seq = lastSeq;
    }
  }

  /** What had been set at `time`, and when an event next changed that. */
  at(time: number): { restrictions: Restrictions; until: number } {
    const index = Math.max(
      0,
      this.changes.findLastIndex(({ at }) => at <= time),
    );
    const next = this.changes.slice(index + 1).find(({ at }) => at > time);
    return { restrictions: this.changes[index]!.restrictions, until: next?.at ?? Infinity };
  }
}
