import { EventEmitter } from 'node:events';

export interface ProposedEvent {
  id: string;
  type: string;
  data: Uint8Array;
}

export interface LoggedEvent extends ProposedEvent {
  stream: string;
  revision: number;
  /** A byte offset, as on the server: it rises but says nothing about how many events there are. */
  position: number;
}

/** The stand-in's data, with the server's rules for expected revisions and repeated appends. */
export class Log extends EventEmitter<{ appended: [] }> {
  readonly events: LoggedEvent[] = [];
  private readonly streams = new Map<string, LoggedEvent[]>();
  private end = 200;

  constructor() {
    super();
    this.setMaxListeners(0);
  }

  stream(name: string): LoggedEvent[] {
    return this.streams.get(name) ?? [];
  }

  /** The revision at which reads of a stream begin, as its metadata says. */
  truncatedBefore(name: string): number {
    const metadata = this.stream(`$$${name}`).at(-1);
    return metadata ? (JSON.parse(Buffer.from(metadata.data).toString()).$tb ?? 0) : 0;
  }

  /** Removes truncated events from the log of all streams too. Subscriptions must start anew after it. */
  scavenge(): void {
    const kept = this.events.filter(({ stream, revision }) => revision >= this.truncatedBefore(stream));
    this.events.splice(0, Infinity, ...kept);
  }

  /** Returns the revision of the append's last event, or undefined on a conflict. */
  append(stream: string, expected: number | 'any', proposed: ProposedEvent[]): number | undefined {
    const stored = this.stream(stream);
    const after = expected === 'any' ? stored.length - 1 : expected;
    if (after !== stored.length - 1) {
      const repeated = proposed.every(({ id }, index) => stored[after + 1 + index]?.id === id);
      return repeated ? after + proposed.length : undefined;
    }
    for (const event of proposed) {
      const logged = { ...event, stream, revision: stored.length, position: this.end };
      this.end += event.data.length + 100;
      stored.push(logged);
      this.events.push(logged);
    }
    this.streams.set(stream, stored);
    this.emit('appended');
    return stored.length - 1;
  }
}
