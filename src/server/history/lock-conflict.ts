import { listAudit } from '../../../projections/audit/queries.js';
import { EVERYWHERE } from '../../../projections/scope.js';
import {
  type AuditItem,
  type Deployment,
  type EnvironmentRef,
  LIMITS,
  LOCK_EVENTS,
  type LockEventType,
  type LockSet,
} from '../../contract/index.js';
import type { Queryable } from '../../database/database.js';
import { type LockConflict, lockQueue, type LockTicket } from '../../domain/index.js';
import type { HistoryReader } from './history-reader.js';

/** How far back the events of locks are searched. A ticket that has been idle for longer is not found. */
const MOST_PAGES = 10;
const TYPES = Object.keys(LOCK_EVENTS) as LockEventType[];
const STATUS_AFTER = { LocksRequested: 'waiting', LocksGranted: 'holding', LocksKept: 'kept' } as const;

/** Who was in the way of a request for locks, just before the event `auditId`. It looks beyond any scope. */
export async function findLockConflict(
  database: Queryable,
  applicant: EnvironmentRef & { readonly locks: LockSet },
  auditId: number,
): Promise<LockConflict | undefined> {
  const seen = new Set<number>();
  const tickets: LockTicket[] = [];
  let conflict: LockConflict | undefined;
  let cursor: string | null = String(auditId);
  for (let pages = 0; cursor && pages < MOST_PAGES; pages++) {
    const page = await listAudit(database, { type: TYPES, limit: LIMITS.pageSize, cursor }, EVERYWHERE);
    // Newest first, so the first event of a ticket says how it stood.
    for (const { type, at, project, data } of page.items as AuditItem<LockEventType>[]) {
      if (seen.has(data.ticket)) continue;
      seen.add(data.ticket);
      if (type === 'LocksReleased' || type === 'LocksWithdrawn') continue;
      tickets.push({
        ...data,
        project: project!,
        status: STATUS_AFTER[type],
        since: at,
        requestedAt: at,
        revision: 0,
      });
    }
    tickets.sort((left, right) => left.ticket - right.ticket);
    conflict = lockQueue({ lastTicket: 0, tickets }, []).conflictWith(applicant);
    if (conflict && conflict.user.status !== 'waiting') break;
    cursor = page.next;
  }
  return conflict;
}

/** The id of the first event after `auditId` in which an approved deployment asked for its locks. */
export async function findLockRequest(
  history: HistoryReader,
  { id, project, approval, claimedAt, endedAt }: Deployment,
  auditId: number,
): Promise<number | undefined> {
  if (approval?.state !== 'approved') return undefined;
  const waitedUntil = claimedAt ?? endedAt;
  for await (const page of history.audit({ project, cursor: String(auditId), type: ['LocksRequested'] })) {
    const own = page.find((item) => item.type === 'LocksRequested' && item.data.deploymentId === id);
    if (own || (waitedUntil && page.some(({ at }) => at > waitedUntil))) return own?.id;
  }
  return undefined;
}
