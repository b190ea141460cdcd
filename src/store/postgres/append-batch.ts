import type { Queryable } from '../../database/database.js';
import type { Append, NewEvent } from '../event-store.js';

/** The answer of `shiplock.append`, whose definition explains each field. */
export interface BatchReply {
  readonly log_head: number | null;
  readonly clock: number;
  readonly unwritten: readonly string[] | null;
  readonly replayed: readonly string[] | null;
  readonly history_changed: boolean;
  readonly last_id: string | null;
}

/** The newest event that a replica has had confirmed. */
export interface KnownEvent {
  readonly position: number;
  readonly id: string | null;
}

export const NOTHING_KNOWN: KnownEvent = { position: 0, id: null };

/** What a replica last checked. The database refuses its appends once that no longer holds. */
export interface Checked {
  readonly version: string;
  readonly known: KnownEvent;
}

const APPEND = `call shiplock.append($1, $2, $3, $4, $5, $6, $7, $8, $9,
  checked_version => $10, known_position => $11, known_id => $12)`;

/** Sends appends for different streams as one commit. Lists go as plain text, which needs no escaping. */
export async function appendBatch(
  database: Queryable,
  appends: readonly Append[],
  deadline: number,
  checked: Checked | undefined,
): Promise<BatchReply> {
  const events = appends.flatMap(eventsOf);
  const { position, id } = checked?.known ?? NOTHING_KNOWN;
  const rows = await database.query<BatchReply>(APPEND, [
    deadline,
    appends.map(({ stream }) => stream).join('\n'),
    `{${appends.map(({ expected }) => expected.revision).join()}}`,
    `{${appends.map(({ expected }) => expected.eventId ?? 'null').join()}}`,
    events.map(({ stream }) => stream).join('\n'),
    `{${events.map(({ revision }) => revision).join()}}`,
    `{${events.map((event) => event.id).join()}}`,
    events.map(({ type }) => type).join('\n'),
    events.map(({ json }) => json).join('\n'),
    checked?.version ?? null,
    position,
    id,
  ]);
  return rows[0] as BatchReply;
}

export function eventsOf({
  stream,
  expected,
  events,
}: Append): (NewEvent & { stream: string; revision: number })[] {
  return events.map((event, index) => ({ stream, revision: expected.revision + 1 + index, ...event }));
}

/** The length of an append's JSON, which stands in for its bytes where memory is bounded. */
export function sizeOf({ events }: Append): number {
  return events.reduce((size, { json }) => size + json.length, 0);
}
