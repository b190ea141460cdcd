import type { Queryable } from '../../database/database.js';
import type { StoredEvent } from '../event-store.js';
import { asStoreError } from './store-error.js';

export const MAX_PAGE_EVENTS = 5000;
/** A page ends with the event that reaches this. */
export const MAX_PAGE_BYTES = 4_000_000;

interface EventRow {
  readonly id: string;
  readonly type: string;
  readonly stream: string;
  readonly revision: number;
  readonly position: number;
  readonly body: string;
}

const COLUMNS = 'id, type, stream, revision, position, body';

// Revisions and positions have no gaps, so a range bounds the work whatever plan the statistics suggest.
const READ_STREAM = `
  select ${COLUMNS} from shiplock.events
  where stream = $1 and revision >= $2 and revision < $2::bigint + $3::bigint
  order by revision limit $3`;

const READ_LOG = `
  select ${COLUMNS} from (
    select *, sum(octet_length(body)) over (order by position rows unbounded preceding) as bytes
    from shiplock.events where position > $1 and position <= $1::bigint + ${MAX_PAGE_EVENTS}
  ) page
  where bytes - octet_length(body) < ${MAX_PAGE_BYTES}
  order by position`;

export async function readStream(
  database: Queryable,
  stream: string,
  fromRevision: number,
  limit: number,
): Promise<StoredEvent[]> {
  return (await select<EventRow>(database, READ_STREAM, [stream, fromRevision, limit])).map(toEvent);
}

export async function readLog(database: Queryable, after: number): Promise<StoredEvent[]> {
  return (await select<EventRow>(database, READ_LOG, [after])).map(toEvent);
}

export async function readHead(database: Queryable): Promise<number> {
  const sql = 'select position from shiplock.events order by position desc limit 1';
  const [row] = await select<{ position: number }>(database, sql);
  return row?.position ?? 0;
}

async function select<Row>(database: Queryable, sql: string, values?: unknown[]): Promise<Row[]> {
  try {
    return await database.query<Row>(sql, values);
  } catch (error) {
    throw asStoreError(error);
  }
}

function toEvent({ id, type, stream, revision, position, body }: EventRow): StoredEvent {
  return { id, type, stream, revision, position: BigInt(position), body: JSON.parse(body) };
}
