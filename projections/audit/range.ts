import sql from 'sql-template-tag';
import type { AuditItem, EventType } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { readCheckpoint } from '../schema.js';
import { EVERYWHERE, inScope, type ReadScope } from '../scope.js';
import { selectWithinBytes } from '../select.js';
import { allOf, oneOf } from '../sql.js';
import { VIEWS } from '../view.js';
import { cameSince } from './clock-steps.js';
import { auditItems } from './items.js';

export interface Range {
  readonly after: number;
  /** No higher than the views' checkpoint. */
  readonly head: number;
  readonly limit: number;
  readonly bytes?: number;
  readonly project?: string;
  readonly environment?: string;
  readonly projects?: readonly string[];
  readonly type?: readonly EventType[];
  readonly since?: { readonly at: Date; readonly shiftMs: number };
  readonly scope?: ReadScope;
}

/** Bounds the work of one query, however few rows pass its filters. */
const MOST_SCANNED = 20_000;

/** The next items of the log that pass the filters, and the number of the last event that was considered. */
export async function readRange(
  database: Queryable,
  range: Range,
): Promise<{ items: AuditItem[]; through: number }> {
  const { after, head, limit, bytes, projects, type, since, scope = EVERYWHERE } = range;
  const end = Math.min(head, after + MOST_SCANNED);
  const where = allOf(
    sql`seq > ${after} and seq <= ${end}`,
    inScope(range, scope),
    oneOf('project', projects),
    oneOf('type', type),
    since && cameSince(since.at, since.shiftMs),
  );
  const { items, stoppedAt } = await selectWithinBytes(database, auditItems, {
    where,
    order: 'seq',
    limit,
    bytes,
  });
  return { items, through: stoppedAt?.seq ?? end };
}

/** The number of the last event that the audit view holds. */
export async function lastAuditId(database: Queryable): Promise<number> {
  return (await readCheckpoint(database, VIEWS)).seq;
}

/** The number of the last event before the latest recovery, if there has been one. */
export async function lastAuditIdBeforeRecovery(database: Queryable): Promise<number | undefined> {
  const sql = `select max(seq) - 1 as seq from ${VIEWS}.audit where type = 'RecoveryStarted'`;
  return (await database.query<{ seq: number | null }>(sql))[0]?.seq ?? undefined;
}
