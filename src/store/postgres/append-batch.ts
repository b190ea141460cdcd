import type { Queryable } from '../../database/database.js';
import type { Append } from '../event-store.js';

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
  const streams: string[] = [];
  const expectedRevisions: number[] = [];
  const expectedIds: string[] = [];
  const eventStreams: string[] = [];
  const revisions: number[] = [];
  const ids: string[] = [];
  const types: string[] = [];
  const bodies: string[] = [];
  for (const { stream, expected, events } of appends) {
    let { revision } = expected;
    streams.push(stream);
    expectedRevisions.push(revision);
    expectedIds.push(expected.eventId ?? 'null');
    for (const { id, type, json } of events) {
      eventStreams.push(stream);
      revisions.push(++revision);
      ids.push(id);
      types.push(type);
      bodies.push(json);
    }
  }
  const { position, id } = checked?.known ?? NOTHING_KNOWN;
  const rows = await database.query<BatchReply>(APPEND, [
    deadline,
    streams.join('\n'),
    `{${expectedRevisions.join()}}`,
    `{${expectedIds.join()}}`,
    eventStreams.join('\n'),
    `{${revisions.join()}}`,
    `{${ids.join()}}`,
    types.join('\n'),
    bodies.join('\n'),
    checked?.version ?? null,
    position,
    id,
  ]);
  return rows[0] as BatchReply;
}

/** The length of an append's JSON, which stands in for its bytes where memory is bounded. */
export function sizeOf({ events }: Append): number {
  let size = 0;
  for (const { json } of events) size += json.length;
  return size;
}
