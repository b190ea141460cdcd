import { promisify } from 'node:util';
import zlib from 'node:zlib';
import type { Queryable } from '../../database/database.js';

/** A part of a log, and the offset of its first byte. */
export interface Chunk {
  readonly start: number;
  readonly bytes: Buffer;
}

export interface CompressedChunk extends Chunk {
  readonly gzipped: Buffer;
}

interface ChunkRow {
  readonly start: number;
  readonly next: number;
  readonly gzipped: Buffer;
}

const gzip = promisify(zlib.gzip);
const gunzip = promisify(zlib.gunzip);

const PAGE_BYTES = 1024 * 1024;
const PAGE_CHUNKS = 5000;

/** Node compresses on another thread. The embedded database would do it on the one that answers heartbeats. */
export async function compress(chunk: Chunk): Promise<CompressedChunk> {
  return { ...chunk, gzipped: await gzip(chunk.bytes, { level: zlib.constants.Z_BEST_SPEED }) };
}

/** The first chunks that end after `offset`, in order: about a megabyte, and more than one request can write. */
export async function readChunks(
  database: Queryable,
  deploymentId: string,
  offset: number,
): Promise<Chunk[]> {
  const rows = await database.query<ChunkRow>(
    `select start, next, gzipped from shiplock.deploy_log_chunks
     where deployment_id = $1 and next > $2 and next <= $3 +
       (select min(next) from shiplock.deploy_log_chunks where deployment_id = $1 and next > $2)
     order by next limit $4`,
    [deploymentId, offset, PAGE_BYTES, PAGE_CHUNKS],
  );
  if (rows.length === 0) return [];
  // Several gzip files in a row are one gzip file.
  const all = await gunzip(Buffer.concat(rows.map(({ gzipped }) => gzipped)), {
    chunkSize: PAGE_BYTES / 4,
  });
  let end = 0;
  return rows.map(({ start, next }) => ({ start, bytes: all.subarray(end, (end += next - start)) }));
}

/** The text from `offset` on, with a line for each gap. An offset inside a character skips that character. */
export function joinChunks(chunks: readonly Chunk[], offset: number): { text: string; next: number } {
  let text = '';
  let next = offset;
  for (const { start, bytes } of chunks) {
    if (start > next)
      text += `\n[… ${(start - next).toLocaleString('en')} bytes of this log were not kept …]\n`;
    let first = Math.max(next - start, 0);
    while (isContinuationByte(bytes[first])) first++;
    text += bytes.toString('utf8', first);
    next = start + bytes.length;
  }
  return { text, next };
}

function isContinuationByte(byte = 0): boolean {
  return (byte & 0b1100_0000) === 0b1000_0000;
}

/** Whether two chunks have the same bytes wherever they overlap. */
export function agree(one: Chunk, other: Chunk): boolean {
  const start = Math.max(one.start, other.start);
  const length = Math.min(endOf(one), endOf(other)) - start;
  const shared = (chunk: Chunk): Buffer => chunk.bytes.subarray(start - chunk.start).subarray(0, length);
  return length <= 0 || shared(one).equals(shared(other));
}

export function endOf({ start, bytes }: Chunk): number {
  return start + bytes.length;
}
