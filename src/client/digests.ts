import type { Digest, DigestQuery, StreamDigest } from '../contract/index.js';

export interface DigestDifference {
  readonly stream: string;
  readonly kind: 'changed' | 'removed' | 'inserted' | 'reordered' | 'erased' | 'notYetErased';
  /** The project that was erased. */
  readonly project?: string;
}

/** Asks for a digest of the part of the log that `kept` covers. */
export function rangeOf({ lastEventId, events }: Digest): DigestQuery {
  return lastEventId ? { lastEventId, events } : {};
}

/**
 * The first stream that differs between a digest and a fresh one of its range. Whoever has the database's password
 * could forge an erasure, so one that came after the digest counts unless `acceptErased` names its project.
 */
export function firstDifference(
  kept: Digest,
  fresh: Digest,
  acceptErased: readonly string[] = [],
): DigestDifference | undefined {
  if (kept.events === 0) return undefined;
  const { erasedLater = [] } = fresh;
  const unexpected = erasedLater.find((project) => !acceptErased.includes(project));
  if (unexpected !== undefined)
    return { stream: `project-${unexpected}`, kind: 'erased', project: unexpected };
  const erased = new Set(erasedLater.map((project) => `project-${project}`));
  const keptStreams = byStream(kept);
  const freshStreams = byStream(fresh);
  // When events are gone, later ones move into the range, and every number shifts. So the causes are looked for first.
  for (const { stream, events, content } of kept.streams) {
    const found = freshStreams.get(stream);
    if (!found || found.events < events) return { stream, kind: 'removed' };
    if (found.events === events && found.content !== content && !erased.has(stream))
      return { stream, kind: 'changed' };
  }
  const longer = fresh.streams.find(({ stream, events }) => events > (keptStreams.get(stream)?.events ?? 0));
  if (longer) return { stream: longer.stream, kind: 'inserted' };
  const moved = kept.streams.find(({ stream, order }) => order !== freshStreams.get(stream)?.order);
  if (moved) return { stream: moved.stream, kind: 'reordered' };
  // No hash covers what comes before an erasure, so a forged event could stand there in a placeholder's place.
  const [project] = fresh.notYetErased ?? [];
  return project === undefined ? undefined : { stream: `project-${project}`, kind: 'notYetErased', project };
}

function byStream({ streams }: Digest): Map<string, StreamDigest> {
  return new Map(streams.map((entry) => [entry.stream, entry]));
}
