import {
  BACKWARDS,
  END,
  FORWARDS,
  type RecordedEvent,
  type ResolvedEvent,
  type StreamingRead,
  StreamNotFoundError,
} from '@eventstore/db-client';
import { addAbortSignal } from 'node:stream';
import type { AppendReply, AppendRequest } from './append-stream.js';
import type { Attempt } from './connection.js';

// Every call requires the leader, because a follower answers from a copy that may be stale.

export function readForwards(
  attempt: Attempt,
  stream: string,
  from: number,
  count: number,
): Promise<RecordedEvent[]> {
  const options = {
    direction: FORWARDS,
    fromRevision: BigInt(from),
    maxCount: count,
    requiresLeader: true,
  } as const;
  return collect(attempt.client.readStream(stream, options), attempt.signal);
}

export async function readLast(attempt: Attempt, stream: string): Promise<RecordedEvent | undefined> {
  const options = { direction: BACKWARDS, fromRevision: END, maxCount: 1, requiresLeader: true } as const;
  return (await collect(attempt.client.readStream(stream, options), attempt.signal))[0];
}

/** The newest events of the whole server, newest first. */
export function readLogEnd(attempt: Attempt, count: number): Promise<RecordedEvent[]> {
  const options = { direction: BACKWARDS, fromPosition: END, maxCount: count, requiresLeader: true } as const;
  return collect(attempt.client.readAll(options), attempt.signal);
}

export function appendEvents({ client, signal }: Attempt, request: AppendRequest): Promise<AppendReply> {
  return client.nextAppendStream().append(request, signal);
}

/** The client gives reads no deadline, so the signal must end them. */
async function collect(reading: StreamingRead<ResolvedEvent>, signal: AbortSignal): Promise<RecordedEvent[]> {
  const events: RecordedEvent[] = [];
  // An error that comes after the loop has ended would otherwise end the process.
  addAbortSignal(signal, reading).on('error', () => undefined);
  try {
    for await (const { event } of reading) if (event) events.push(event);
    return events;
  } catch (error) {
    if (error instanceof StreamNotFoundError) return [];
    void reading.cancel();
    throw error;
  }
}
