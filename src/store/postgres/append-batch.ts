import type { Queryable } from '../../database/database.js';
import type { Append } from '../event-store.js';

export const ACCEPTED = 'A';
export const CONFLICT = 'C';

/** The answer of `shiplock.append`, whose definition explains each field. */
export interface BatchReply {
  readonly verdicts: string | null;
  readonly log_head: number;
  readonly clock: number;
}

/** Sends appends for different streams as one commit. Lists go as plain text, which needs no escaping. */
export async function appendBatch(
  database: Queryable,
  appends: readonly Append[],
  deadline: number,
): Promise<BatchReply> {
  const streams: string[] = [];
  const expectedRevisions: number[] = [];
  const expectedIds: string[] = [];
  const starts = [1];
  const ids: string[] = [];
  const types: string[] = [];
  const bodies: string[] = [];
  for (const { stream, expected, events } of appends) {
    streams.push(stream);
    expectedRevisions.push(expected.revision);
    expectedIds.push(expected.eventId ?? 'null');
    for (const { id, type, json } of events) {
      ids.push(id);
      types.push(type);
      bodies.push(json);
    }
    starts.push(ids.length + 1);
  }
  const rows = await database.query<BatchReply>('call shiplock.append($1, $2, $3, $4, $5, $6, $7, $8)', [
    deadline,
    streams.join('\n'),
    `{${expectedRevisions.join()}}`,
    `{${expectedIds.join()}}`,
    `{${starts.join()}}`,
    `{${ids.join()}}`,
    types.join('\n'),
    bodies.join('\n'),
  ]);
  return rows[0] as BatchReply;
}

/** The length of an append's JSON, which stands in for its bytes where memory is bounded. */
export function sizeOf({ events }: Append): number {
  let size = 0;
  for (const { json } of events) size += json.length;
  return size;
}
