import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { isContinuationByte } from '../../collections/utf8.js';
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

/** The first chunks with bytes from `offset` up to `end`, in order: about a megabyte, and more than one request can write. */
export async function readChunks(
  database: Queryable,
  deploymentId: string,
  offset: number,
  end: number,
): Promise<Chunk[]> {
  const rows = await database.query<ChunkRow>(
    `select start, next, gzipped from shiplock.deploy_log_chunks
     where deployment_id = $1 and start < $5 and next > $2 and next <= $3 +
       (select min(next) from shiplock.deploy_log_chunks where deployment_id = $1 and next > $2)
     order by next limit $4`,
    [deploymentId, offset, PAGE_BYTES, PAGE_CHUNKS, end],
  );
  if (rows.length === 0) return [];
  // Several gzip files in a row are one gzip file.
  const all = await gunzip(Buffer.concat(rows.map(({ gzipped }) => gzipped)), {
    chunkSize: PAGE_BYTES / 4,
  });
  let used = 0;
  return rows.map(({ start, next }) => ({ start, bytes: all.subarray(used, (used += next - start)) }));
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

/** Whether two chunks have the same bytes wherever they overlap. */
export function agree(one: Chunk, other: Chunk): boolean {
  const start = Math.max(one.start, other.start);
  const end = Math.min(endOf(one), endOf(other));
  return partOf(one, start, end).bytes.equals(partOf(other, start, end).bytes);
}

/** The parts of `chunk` that are in none of `stored`, which are in order. */
export function missingParts(chunk: Chunk, stored: readonly Chunk[]): Chunk[] {
  const starts = [chunk.start, ...stored.map(endOf)];
  return starts
    .map((start, index) => partOf(chunk, start, stored[index]?.start ?? endOf(chunk)))
    .filter(({ bytes }) => bytes.length > 0);
}

/** What a chunk has from `start`, which is not before its own, up to `end`. */
export function partOf(chunk: Chunk, start: number, end: number): Chunk {
  return { start, bytes: chunk.bytes.subarray(start - chunk.start, Math.max(end - chunk.start, 0)) };
}

export function endOf({ start, bytes }: Chunk): number {
  return start + bytes.length;
}
