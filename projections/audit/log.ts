import sql from 'sql-template-tag';
import type { AuditItem } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import type { Log, Page } from '../../src/store/follow-log.js';
import { readCheckpoint } from '../schema.js';
import { selectWithinBytes } from '../select.js';
import { allOf, type Condition } from '../sql.js';
import { VIEWS } from '../view.js';
import { auditItems } from './items.js';

/** Bounds the work of one query, however few rows pass its filters. */
const MOST_SCANNED = 20_000;

interface Selection {
  readonly where?: Condition;
  /** The most events and bytes in a page. */
  readonly limit: number;
  readonly bytes?: number;
  /** Set it where an index holds only the rows that pass `where`, so that no others are scanned. */
  readonly isIndexed?: boolean;
}

/** The audit view as a log to follow. An event's position is its id. */
export class AuditLog implements Log<number, AuditItem> {
  constructor(
    private readonly database: Queryable,
    private readonly selection: Selection,
  ) {}

  head(): Promise<number> {
    return lastAuditId(this.database);
  }

  async *readBetween(after: number, until: number): AsyncIterable<Page<number, AuditItem>> {
    const { where: filter, limit, bytes, isIndexed } = this.selection;
    for (let position = after; position < until;) {
      const end = isIndexed ? until : Math.min(until, position + MOST_SCANNED);
      const where = allOf(sql`seq > ${position} and seq <= ${end}`, filter);
      const page = await selectWithinBytes(this.database, auditItems, { where, order: 'seq', limit, bytes });
      position = page.stoppedAt?.seq ?? end;
      yield { events: page.items, position };
    }
  }
}

/** The first event from `id` to `lastId`. An event that was erased has no row. */
export async function readAuditItem(
  database: Queryable,
  id: number,
  lastId = id,
): Promise<AuditItem | undefined> {
  const select = { where: sql`seq between ${id} and ${lastId}`, order: 'seq', limit: 1 };
  return (await selectWithinBytes(database, auditItems, select)).items[0];
}

/** The number of the last event that the audit view holds. */
export async function lastAuditId(database: Queryable): Promise<number> {
  return (await readCheckpoint(database, VIEWS)).seq;
}

/**
 * Where a feed or a webhook goes on that has got to `after`, once the views have caught up at `head`. An id beyond the
 * head is from lost history, so it goes on with the latest recovery, or from the head if there has been none.
 */
export async function resumeAfter(database: Queryable, after: number, head: number): Promise<number> {
  if (after <= head) return after;
  const [recovery] = await database.query<{ seq: number | null }>(
    `select max(seq) - 1 as seq from ${VIEWS}.audit where type = 'RecoveryStarted'`,
  );
  return Math.min(recovery?.seq ?? head, head);
}
