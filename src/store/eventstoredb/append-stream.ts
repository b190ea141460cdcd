import { AccessDeniedError, convertToCommandError, TimeoutError } from '@eventstore/db-client';
import type { ClientDuplexStream } from '@grpc/grpc-js';
import { randomUUID } from 'node:crypto';
import type { NewEvent, Position } from '../event-store.js';
import { type AppendResponse, positionOf } from './protocol.js';

/** The position of the last event. The server names none when it confirms a repeat. */
export type AppendReply = Position | undefined | 'conflict';

export interface AppendRequest {
  readonly stream: string;
  /** The revision that the events follow, or -1 in a new stream. */
  readonly revision: number;
  readonly events: readonly NewEvent[];
}

const REFUSALS = new Set([
  'StreamDeleted',
  'MaximumAppendSizeExceeded',
  'MaximumAppendEventSizeExceeded',
  'BadRequest',
]);

/** The server will never take this append, so resending it is no cure. */
export class AppendRefusedError extends Error {}

/**
 * One BatchAppend call: appends go out in order, and each gets its own reply. The vendor's version is not used,
 * because it has no timer and keeps the appends of all clients in one map, so one failure ends them all.
 */
export class AppendStream {
  /** False once it has ended or left an append unanswered. Those under way can still be answered. */
  takesAppends = true;
  private readonly pending = new Map<
    string,
    { resolve(reply: AppendReply): void; reject(error: unknown): void }
  >();

  constructor(private readonly call: ClientDuplexStream<object, object>) {
    call.on('data', (response: AppendResponse) => this.receive(response));
    call.on('error', (error) => this.fail(convertToCommandError(error)));
    // After a failure, `error` comes first.
    call.on('end', () => this.fail(new Error('it ended the stream of appends')));
  }

  /** The server confirms a repeat of the same ids after the same revision without writing them again. */
  append(request: AppendRequest, signal?: AbortSignal): Promise<AppendReply> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const id = randomUUID();
      this.call.write(toMessage(id, request));
      this.pending.set(id, { resolve, reject });
      signal?.addEventListener('abort', () => this.abandon(id, signal.reason));
    });
  }

  cancel(): void {
    this.call.cancel();
  }

  private receive({ correlationId, success, error }: AppendResponse): void {
    const id = correlationId?.text ?? '';
    const append = this.pending.get(id);
    if (!append) return;
    const kind = error?.details?.typeUrl.split('.').at(-1) ?? '';
    if (success) append.resolve(success.position ? positionOf(success.position) : undefined);
    else if (kind === 'WrongExpectedVersion') append.resolve('conflict');
    else append.reject(toError(kind, error?.message || 'it gave an append no result'));
    this.forget(id);
  }

  /** The call may be stuck while the node answers others, so later appends must take another. */
  private abandon(id: string, reason: unknown): void {
    const append = this.pending.get(id);
    if (!append) return;
    append.reject(reason);
    this.takesAppends = false;
    this.forget(id);
  }

  private forget(id: string): void {
    this.pending.delete(id);
    if (!this.takesAppends && this.pending.size === 0) this.cancel();
  }

  private fail(error: Error): void {
    this.takesAppends = false;
    for (const append of this.pending.values()) append.reject(error);
    this.pending.clear();
  }
}

/** It carries no deadline: the server would compare that with its own clock, which may differ from ours. */
function toMessage(correlationId: string, { stream, revision, events }: AppendRequest): object {
  return {
    correlationId: { text: correlationId },
    options:
      revision < 0 ? { stream: { name: stream }, noStream: {} } : { stream: { name: stream }, revision },
    events: events.map(({ id, type, json }) => ({
      id: { text: id },
      metadata: { type, 'content-type': 'application/json' },
      json,
    })),
    isFinal: true,
  };
}

/** Whatever is not known to be a refusal leaves the outcome unknown. */
function toError(kind: string, message: string): Error {
  if (kind === 'Timeout' || message === 'Server Is Busy') return new TimeoutError(undefined, message);
  if (kind === 'AccessDenied') return new AccessDeniedError();
  return REFUSALS.has(kind) ? new AppendRefusedError(message) : new Error(message);
}
