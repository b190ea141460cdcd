import { createHash } from 'node:crypto';
import { pipeline, type Readable } from 'node:stream';
import split from 'split2';
import { z } from 'zod';
import { MAX_APPEND_BYTES, type StoredEvent } from '../event-store.js';
import { type BackupRow, type Credentials, rowSchema } from './credentials.js';

/** An event without its position, which belongs to the store that holds it. */
export type BackupEvent = Omit<StoredEvent, 'position'>;

const FORMAT = 'shiplock-backup';
const VERSION = 1;
/** Room for the largest event, even if escaping doubles it. */
const MAX_LINE_LENGTH = 3 * MAX_APPEND_BYTES;

const headerSchema = z.object({
  format: z.literal(FORMAT),
  version: z.number(),
  recoveryDue: z.boolean().optional(),
  claimKeySecret: z.string().optional(),
});
type Header = z.infer<typeof headerSchema>;
const trailerSchema = z.object({ events: z.number(), sha256: z.string() });
const eventSchema = z.object({
  stream: z.string().min(1),
  revision: z.int(),
  id: z.guid(),
  type: z.string().min(1),
  body: z.custom<object>((body) => typeof body === 'object' && body !== null),
});

/** The text of a backup: a header line, a line for each event and row, and a trailer that vouches for them. */
export async function* encodeBackup(
  pages: AsyncIterable<readonly BackupEvent[]>,
  recoveryDue = false,
  { claimKeySecret, rows }: Credentials = { rows: [] },
): AsyncIterable<string> {
  const header = toLine({
    format: FORMAT,
    version: VERSION,
    createdAt: new Date(),
    recoveryDue: recoveryDue || undefined,
    claimKeySecret,
  });
  const hash = createHash('sha256').update(header);
  let events = 0;
  yield header;
  for await (const page of pages) {
    const lines = page.map(({ stream, revision, id, type, body }) =>
      toLine({ stream, revision, id, type, body }),
    );
    const text = lines.join('');
    hash.update(text);
    events += page.length;
    yield text;
  }
  const rowLines = rows.map(toLine).join('');
  hash.update(rowLines);
  yield rowLines + toLine({ events, sha256: hash.digest('hex') });
}

/** A backup's events in order. They are known to be whole only once this has ended without throwing. */
export async function* decodeBackup(
  input: Readable,
  { onHeader, onRow }: { onHeader?: (header: Header) => void; onRow?: (row: BackupRow) => void } = {},
): AsyncIterable<BackupEvent> {
  const hash = createHash('sha256');
  const revisions = new Map<string, number>();
  let part: 'header' | 'events' | 'end' = 'header';
  let events = 0;
  let lineNumber = 0;
  const damaged = (reason: string): Error =>
    new Error(`The backup is damaged: line ${lineNumber} ${reason}.`);

  for await (const rawLine of linesOf(input)) {
    lineNumber++;
    // Trimming also drops a byte order mark.
    const line = rawLine.trim();
    if (line === '') continue;
    if (part === 'end') throw damaged('comes after the trailer');
    const value = parseJson(line);
    if (part === 'header') {
      const header = checkHeader(value);
      onHeader?.(header);
      part = 'events';
    } else if (isRow(value)) {
      onRow?.(value);
    } else {
      const event = eventSchema.safeParse(value).data;
      if (!event) {
        const trailer = trailerSchema.safeParse(value).data;
        if (!trailer) throw damaged('is cut off, or is not an event');
        if (trailer.events !== events)
          throw damaged(`counts ${trailer.events} events, but there are ${events}`);
        if (trailer.sha256 !== hash.digest('hex'))
          throw damaged('has a checksum that the lines above do not match');
        part = 'end';
        continue;
      }
      const due = revisions.get(event.stream) ?? 0;
      if (event.revision !== due)
        throw damaged(`has revision ${event.revision} of a stream where ${due} is due`);
      revisions.set(event.stream, due + 1);
      events++;
      yield event;
    }
    hash.update(`${line}\n`);
  }
  if (part === 'header') throw new Error('The backup is empty.');
  if (part === 'events')
    throw new Error(`The backup is cut off: it ends at line ${lineNumber}, with no trailer.`);
}

/** Editors and some readers end a line at U+2028 and U+2029, which JSON would leave bare. */
function toLine(value: object): string {
  return `${JSON.stringify(value).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;
}

async function* linesOf(input: Readable): AsyncIterable<string> {
  try {
    yield* pipeline(input, split({ maxLength: MAX_LINE_LENGTH }), () => undefined);
  } catch (error) {
    if ((error as Error).message !== 'maximum buffer reached') throw error;
    throw new Error('The backup is damaged: it has a line longer than any event.', { cause: error });
  }
}

function isRow(value: unknown): value is BackupRow {
  // A failed parse is slow, and nearly every line is an event.
  return Object.hasOwn(value ?? {}, 'table') && rowSchema.safeParse(value).success;
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function checkHeader(value: unknown): Header {
  const header = headerSchema.safeParse(value).data;
  if (!header) {
    throw new Error(
      'This is not a Shiplock backup: its first line is not the header. A backup is uncompressed UTF-8 text.',
    );
  }
  if (header.version !== VERSION) {
    throw new Error(
      `The backup has format version ${header.version}; this Shiplock reads version ${VERSION}.`,
    );
  }
  return header;
}
