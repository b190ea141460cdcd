import { randomUUID } from 'node:crypto';
import {
  EMPTY_STREAM,
  type Append,
  type EventStore,
  type LogPage,
  type NewEvent,
  type Position,
  type StreamHead,
} from '../../src/store/event-store.js';
import { until } from '../support/until.js';

export const newStream = () => `project-${randomUUID()}`;

export function newEvent(body: object = {}, type = 'Noted'): NewEvent {
  return { id: randomUUID(), type, json: JSON.stringify(body) };
}

export function appendOf(stream: string, events: NewEvent[], expected: StreamHead = EMPTY_STREAM): Append {
  return { stream, expected, events, timeoutMs: 20_000 };
}

/** The stream's head once `append` is stored. */
export function headAfter({ expected, events }: Append): StreamHead {
  return { revision: expected.revision + events.length, eventId: events.at(-1)?.id ?? expected.eventId };
}

export const idsOf = (events: readonly { id: string }[]) => events.map(({ id }) => id);

/** Follows the log in the background and keeps what it gets. */
export class Follower {
  readonly pages: LogPage[] = [];
  /** Resolves when following ends, with the error if there was one. */
  readonly ended: Promise<unknown>;
  private readonly stopping = new AbortController();

  constructor(store: EventStore, after: Position) {
    this.ended = (async () => {
      for await (const page of store.follow(after, this.stopping.signal)) this.pages.push(page);
    })().catch((error: unknown) => error);
  }

  get events() {
    return this.pages.flatMap((page) => page.events);
  }

  async receive(count: number) {
    await until(() => this.events.length >= count);
    return this.events;
  }

  stop(): Promise<unknown> {
    this.stopping.abort();
    return this.ended;
  }
}
