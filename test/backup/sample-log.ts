import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { encodeBackup, type BackupEvent } from '../../src/store/backup/format.js';
import type { EventStore } from '../../src/store/event-store.js';
import { readWholeLog } from '../../src/store/whole-log.js';
import { newEvent } from '../store/appends.js';

const STREAMS = ['project-acme/shop', 'slug-shop', 'project-acme/shop', 'project-acme/shop', 'control'];

/** Interleaved streams with awkward text. */
export function sampleEvents(count: number): BackupEvent[] {
  const revisions = new Map<string, number>();
  return Array.from({ length: count }, (_, n) => {
    const stream = STREAMS[n % STREAMS.length];
    const revision = (revisions.get(stream) ?? -1) + 1;
    revisions.set(stream, revision);
    const body = { n, text: 'NUL \0, half \ud83d, 🚢, \r\n, \u2028, "{a,b}" \\' };
    return { stream, revision, id: newEvent().id, type: 'Noted', body };
  });
}

export function backupOf(events: BackupEvent[]): Promise<string> {
  return text(encodeBackup(Readable.from([events])));
}

export async function eventsIn(store: EventStore): Promise<BackupEvent[]> {
  const events = [];
  for await (const page of readWholeLog(store)) events.push(...page.map(({ position, ...event }) => event));
  return events;
}
