import { lastAuditId, readAuditItem } from '../../../projections/audit/log.js';
import { readEvent } from '../../../projections/read-event.js';
import { emptyViews, lockViewsSchema } from '../../../projections/schema.js';
import { type AuditItem, LOCK_EVENTS } from '../../contract/index.js';
import type { Queryable } from '../../database/database.js';
import { CONTROL_STREAM, LOCKS_STREAM, projectStream, slugStream } from '../../domain/index.js';
import { isPlaceholder } from '../../store/erased-events.js';
import type { EventStore } from '../../store/event-store.js';
import { readErasedThrough, saveErasedThrough } from '../erasure/erased-through.js';

/** Empties views that are ahead of the log, and takes webhooks back to the last event that the two share. */
export async function discardViews(transaction: Queryable, store: EventStore): Promise<void> {
  // No rebuild may swap other views in between.
  await lockViewsSchema(transaction);
  const shared = await lastSharedEvent(transaction, store);
  await transaction.query('update shiplock.webhook_cursors set sent_through = $1 where sent_through > $1', [
    shared,
  ]);
  await transaction.query('delete from shiplock.webhook_retries where seq > $1', [shared]);
  if ((await readErasedThrough(transaction)) > shared) await saveErasedThrough(transaction, shared);
  await emptyViews(transaction);
}

/** A log loses only its end, so a binary search finds the place. */
async function lastSharedEvent(transaction: Queryable, store: EventStore): Promise<number> {
  let shared = 0;
  let lost = (await lastAuditId(transaction)) + 1;
  while (lost - shared > 1) {
    const middle = Math.floor((shared + lost) / 2);
    const item = await readAuditItem(transaction, middle, lost);
    if (item && (await isInLog(item, store))) shared = middle;
    else lost = middle;
  }
  return shared;
}

async function isInLog(item: AuditItem, store: EventStore): Promise<boolean> {
  const [stored] = await store.read(streamOf(item), item.revision, 1);
  return stored !== undefined && (isPlaceholder(stored) || readEvent(stored).requestId === item.requestId);
}

function streamOf({ type, project, data }: AuditItem): string {
  if (type === 'SlugReserved' || type === 'SlugReleased') return slugStream(data.slug);
  if (type in LOCK_EVENTS) return LOCKS_STREAM;
  return project === null ? CONTROL_STREAM : projectStream(project);
}
