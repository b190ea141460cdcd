import { hash } from 'node:crypto';
import { erasedProject } from '../../../projections/erasure.js';
import type { Digest, DigestQuery, StreamDigest } from '../../contract/index.js';
import { isPlaceholder } from '../../store/erased-events.js';
import type { EventStore, StoredEvent } from '../../store/event-store.js';
import type { VerifyOptions } from './verify.js';
import { withStorage } from './with-storage.js';

/** Hashes the log that `shiplock serve` would use with these variables. */
export function digest(
  environment: NodeJS.ProcessEnv,
  query: DigestQuery,
  options: VerifyOptions,
): Promise<Digest> {
  return withStorage(environment, ({ store }) => digestLog(store, query, options));
}

/** Keeps one page and two hashes for each stream in memory. No hash depends on the kind of store. */
export async function digestLog(
  store: EventStore,
  query: DigestQuery = {},
  options: VerifyOptions = {},
): Promise<Digest> {
  const { onProgress, signal } = options;
  const createdAt = new Date().toISOString();
  const streams = new Map<string, StreamDigest>();
  let isLastEventDue = query.lastEventId !== undefined;
  const erasedLater = new Set<string>();
  const withContent = new Set<string>();
  const unfinished = new Set<string>();
  let events = 0;
  let lastEventId: string | null = null;
  for await (const page of store.scan(signal)) {
    for (const event of page) {
      const project = erasedProject(event);
      if (project && withContent.has(event.stream)) unfinished.add(project);
      if (!isPlaceholder(event)) withContent.add(event.stream);
      if (!isLastEventDue && events >= (query.events ?? Infinity)) {
        if (project) erasedLater.add(project);
        continue;
      }
      streams.set(event.stream, withEvent(streams.get(event.stream), event, ++events));
      lastEventId = event.id;
      if (event.id === query.lastEventId) isLastEventDue = false;
    }
    onProgress?.({ step: 'log', done: events, total: Math.max(events, query.events ?? 0) });
  }
  if (isLastEventDue && events > (query.events ?? Infinity))
    return digestLog(store, { events: query.events }, options);
  return {
    format: 'shiplock-digest',
    version: 1,
    createdAt,
    events,
    lastEventId,
    streams: [...streams.values()],
    ...(query.events && { erasedLater: [...erasedLater], notYetErased: [...unfinished] }),
  };
}

/** An event's random id is in each hash, so no one can test a guess of what the event says. */
function withEvent(before: StreamDigest | undefined, event: StoredEvent, seq: number): StreamDigest {
  const { stream, revision, id, type, body } = event;
  // The hash starts anew at an erasure, so it is the same before and after the earlier events are removed.
  const earlier = erasedProject(event) || isPlaceholder(event) ? undefined : before?.content;
  return {
    stream,
    events: (before?.events ?? 0) + 1,
    content: chain(earlier, [stream, revision, id, type, body]),
    order: chain(before?.order, [seq, id]),
  };
}

function chain(previous: string | undefined, link: readonly unknown[]): string {
  return hash('sha256', (previous ?? '') + JSON.stringify(link));
}
