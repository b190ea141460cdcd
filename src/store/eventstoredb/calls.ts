import { addAbortSignal } from 'node:stream';
import {
  BACKWARDS,
  END,
  FORWARDS,
  jsonEvent,
  NO_STREAM,
  StreamNotFoundError,
  WrongExpectedVersionError,
  type RecordedEvent,
  type ResolvedEvent,
  type StreamingRead,
} from '@eventstore/db-client';
import type { AppendResult, NewEvent, Position } from '../event-store.js';
import type { Attempt } from './connection.js';
import { packPosition } from './positions.js';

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

export async function appendAfter(...call: Parameters<typeof appendAndLocate>): Promise<AppendResult> {
  return (await appendAndLocate(...call)) === 'conflict' ? 'conflict' : 'confirmed';
}

/**
 * Gives the position of the last event, if the server names it. The server confirms a repeat of the same ids after the
 * same revision without writing them again.
 */
export async function appendAndLocate(
  { client, signal, deadline }: Attempt,
  stream: string,
  revision: number,
  events: readonly NewEvent[],
): Promise<Position | undefined | 'conflict'> {
  signal.throwIfAborted();
  try {
    const { position } = await client.appendToStream(
      stream,
      events.map(({ id, type, json }) =>
        jsonEvent({ id, type, data: JSON.parse(json) as Record<string, unknown> }),
      ),
      {
        expectedRevision: revision < 0 ? NO_STREAM : BigInt(revision),
        requiresLeader: true,
        deadline: deadline - performance.now(),
      },
    );
    return position && packPosition(position);
  } catch (error) {
    if (error instanceof WrongExpectedVersionError) return 'conflict';
    throw error;
  }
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
