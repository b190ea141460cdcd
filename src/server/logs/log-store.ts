import { VIEWS } from '../../../projections/view.js';
import { LIMITS, type LogAnswer } from '../../contract/index.js';
import type { Queryable } from '../../database/database.js';
import { agree, compress, type CompressedChunk, endOf, missingParts, partOf, readChunks } from './chunks.js';

const TAIL_BYTES = LIMITS.logBytes - LIMITS.logHeadBytes;
/** A byte that is not UTF-8 becomes a character of three. */
const LARGEST_CHUNK = 3 * LIMITS.logBodyBytes;

/** Whether a chunk lies between the start and the end that a log of this size keeps. */
const isDropped = (size: string): string =>
  `(${size} > ${LIMITS.logBytes} and next > ${LIMITS.logHeadBytes} and start < ${size} - ${TAIL_BYTES})`;

// The lock on the log's row orders the writes of all replicas. The look at the view keeps an erased project erased.
const APPEND = `
  with log as (
    insert into shiplock.deploy_logs as log (deployment_id, project, size, written_at)
    select id, project, $3::bigint, $5::bigint from ${VIEWS}.deployments where id = $1
    on conflict (deployment_id) do update set size = $3, written_at = $5 where log.size <= $2::bigint
    returning size
  ), added as (
    insert into shiplock.deploy_log_chunks (deployment_id, start, next, gzipped)
    select $1, $2, $3, $4 from log where $3 > $2
  ), dropped as (
    delete from shiplock.deploy_log_chunks
    where deployment_id = $1 and next <= $3 - ${TAIL_BYTES - LARGEST_CHUNK} and ${isDropped('$3')}
      and exists (select from log)
  )
  select set_config('synchronous_commit', 'off', true) from log`;

const FILL_GAP = `
  insert into shiplock.deploy_log_chunks (deployment_id, start, next, gzipped)
  select deployment_id, start, next, $4
  from shiplock.deploy_logs, (values ($2::bigint, $3::bigint)) as chunk (start, next)
  where deployment_id = $1 and not ${isDropped('size')}
  on conflict do nothing`;

/** Stores what is new in a chunk, which is durable only after a `SharedCommit`. It gives nothing if the deployment is gone. */
export async function writeChunk(
  database: Queryable,
  deploymentId: string,
  chunk: CompressedChunk,
  steadyNow: number,
): Promise<LogAnswer | undefined> {
  const end = endOf(chunk);
  // An empty chunk must not move the end, since no text would follow the gap.
  const isEmpty = chunk.bytes.length === 0;
  const appended = await database.query(
    APPEND,
    isEmpty
      ? [deploymentId, 0, 0, null, steadyNow]
      : [deploymentId, chunk.start, end, chunk.gzipped, steadyNow],
  );
  if (appended.length > 0) return { next: isEmpty ? 0 : end, conflict: false };

  const size = await logSize(database, deploymentId);
  if (size === null || (!isEmpty && size <= chunk.start)) return undefined;
  if (isEmpty) return { next: size, conflict: false };
  const overlapping = await readChunks(database, deploymentId, chunk.start, end);
  if (!overlapping.every((stored) => agree(stored, chunk))) return { next: size, conflict: true };
  for (const missing of missingParts(partOf(chunk, chunk.start, size), overlapping)) {
    const part = missing.bytes.length === chunk.bytes.length ? chunk : await compress(missing);
    await database.query(FILL_GAP, [deploymentId, part.start, endOf(part), part.gzipped]);
  }
  if (end > size)
    return writeChunk(database, deploymentId, await compress(partOf(chunk, size, end)), steadyNow);
  return { next: size, conflict: false };
}

/** By deployment, for those that have a log. */
export async function logSizes(
  database: Queryable,
  deploymentIds: readonly string[],
): Promise<Map<string, number>> {
  const rows = await database.query<{ id: string; size: number }>(
    'select deployment_id as id, size from shiplock.deploy_logs where deployment_id = any($1::text[])',
    [deploymentIds],
  );
  return new Map(rows.map(({ id, size }) => [id, size]));
}

export async function logSize(database: Queryable, deploymentId: string): Promise<number | null> {
  return (await logSizes(database, [deploymentId])).get(deploymentId) ?? null;
}

/** Deletes a project's logs whose deployments have left the views. A new project of that name keeps its own. */
export function deleteErasedLogs(database: Queryable, project: string, signal: AbortSignal): Promise<void> {
  const isErased = `not exists (select from ${VIEWS}.deployments where id = deploy_logs.deployment_id)`;
  return deleteLogs(database, `project = $1 and ${isErased}`, project, signal);
}

export function deleteLogsWrittenBefore(
  database: Queryable,
  steadyTime: number,
  signal: AbortSignal,
): Promise<void> {
  return deleteLogs(database, 'written_at < $1', steadyTime, signal);
}

/** One at a time, so that no statement is long. */
async function deleteLogs(
  database: Queryable,
  condition: string,
  value: string | number,
  signal?: AbortSignal,
): Promise<void> {
  for (;;) {
    const logs = await database.query<{ id: string }>(
      `select deployment_id as id from shiplock.deploy_logs where ${condition} limit 1000`,
      [value],
    );
    if (logs.length === 0) return;
    for (const { id } of logs) {
      if (signal?.aborted) return;
      await database.query(`delete from shiplock.deploy_logs where ${condition} and deployment_id = $2`, [
        value,
        id,
      ]);
    }
  }
}
