import type { Queryable } from '../../database/database.js';
import { MAX_PAGE_BYTES, MAX_PAGE_EVENTS, type Position, type StoredEvent } from '../event-store.js';
import { asStoreError } from './store-error.js';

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

const pageOf = (rows: string): string => `
  select ${COLUMNS} from (
    select *, sum(octet_length(body)) over (order by position rows unbounded preceding) as bytes
    from (select * from shiplock.events where ${rows}) events
  ) page
  where bytes - octet_length(body) < ${MAX_PAGE_BYTES}
  order by position`;

const READ_LOG = pageOf(`position > $1 and position <= $1::bigint + ${MAX_PAGE_EVENTS}`);
const SCAN_LOG = pageOf(`position >= $1 and position <= $2 order by position limit ${MAX_PAGE_EVENTS}`);
const LOWEST_BIGINT = -(2n ** 63n);

export async function readStream(
  database: Queryable,
  stream: string,
  fromRevision: number,
  limit: number,
): Promise<StoredEvent[]> {
  return (await select<EventRow>(database, READ_STREAM, [stream, fromRevision, limit])).map(toEvent);
}

export async function readLog(database: Queryable, after: number, until: number): Promise<StoredEvent[]> {
  const rows = await select<EventRow>(database, READ_LOG, [after]);
  return rows.filter(({ position }) => position <= until).map(toEvent);
}

/** Every row up to `until`, whatever gaps their positions have. */
export async function* scanLog(database: Queryable, until: Position): AsyncIterable<StoredEvent[]> {
  for (let from = LOWEST_BIGINT; from <= until;) {
    const page = (await select<EventRow>(database, SCAN_LOG, [String(from), String(until)])).map(toEvent);
    if (page.length === 0) return;
    yield page;
    from = page.at(-1)!.position + 1n;
  }
}

export async function readNewest(database: Queryable): Promise<StoredEvent | undefined> {
  const sql = `select ${COLUMNS} from shiplock.events order by position desc limit 1`;
  return (await select<EventRow>(database, sql)).map(toEvent)[0];
}

export interface Head {
  readonly position: number;
  /** Whether events count only once a standby has them. A session that cannot write has no way to find that out. */
  readonly needsStandby: boolean;
}

const READ_HEAD = `
  select position, shiplock.is_synchronous() and not current_setting('transaction_read_only')::boolean as "needsStandby"
  from shiplock.events order by position desc limit 1`;

export async function readHead(database: Queryable): Promise<Head> {
  const [head] = await select<Head>(database, READ_HEAD);
  return head ?? { position: 0, needsStandby: false };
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
