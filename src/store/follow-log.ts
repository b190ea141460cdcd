import { LogShortenedError } from './errors.js';

export interface Page<At, Event> {
  readonly events: readonly Event[];
  /** Where to resume. It can lie past the last event, where a filter or other applications leave gaps. */
  readonly position: At;
}

/** Events in one order. The event store is such a log, and so is the audit view. */
export interface Log<At, Event> {
  head(): Promise<At>;
  /** The last page ends exactly at `until`, which must not lie beyond the head. */
  readBetween(after: At, until: At, signal?: AbortSignal): AsyncIterable<Page<At, Event>>;
}

interface FollowOptions<At> {
  /** Stops here, if that comes before the head. */
  readonly until?: At;
  /** The furthest position that the caller has read, if that lies beyond `after`. */
  readonly seen?: At;
  readonly signal?: AbortSignal;
}

/**
 * The pages after a position, up to the head as it is at the start. A caller that has read further than the log now
 * reaches gets `LogShortenedError`. Waiting instead would skip the events that take the positions of the lost ones.
 */
export async function* followLog<At extends number | bigint, Event>(
  log: Log<At, Event>,
  after: At,
  { until, seen = after, signal }: FollowOptions<At> = {},
): AsyncGenerator<Page<At, Event> & { readonly head: At }> {
  const head = await log.head();
  if (seen > head) throw new LogShortenedError();
  const end = until !== undefined && until < head ? until : head;
  if (after < end) for await (const page of log.readBetween(after, end, signal)) yield { ...page, head };
}

/** The first page of `followLog`, for a caller that has other work between pages. It is empty at the head. */
export async function nextPage<At extends number | bigint, Event>(
  log: Log<At, Event>,
  after: At,
  seen?: At,
): Promise<Page<At, Event> & { readonly head: At }> {
  for await (const page of followLog(log, after, { seen })) return page;
  return { events: [], position: after, head: after };
}
