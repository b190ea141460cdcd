import { readEvent } from '../../../projections/read-event.js';
import type { Database } from '../../database/database.js';
import { type AnyEvent } from '../../domain/index.js';
import { isPlaceholder } from '../../store/erased-events.js';
import { EMPTY_STREAM, type EventStore } from '../../store/event-store.js';
import type { StreamDefinition, VersionedState } from './stream-definition.js';

/** Raise it when a state changes shape: snapshots of another format are ignored and written anew. */
const SNAPSHOT_FORMAT = 2;
const MIN_EVENTS_BETWEEN_SNAPSHOTS = 500;
/** Reading this much of a snapshot costs about as much as reading one event. */
const BYTES_PER_EVENT = 1000;
const FIRST_PAGE_SIZE = 100;
const PAGE_SIZE = 1000;

/** Folds streams into state, by way of snapshots when they are long. Snapshots are checked against the log and may be lost at no cost. */
export class StreamReader<State, Event extends AnyEvent> {
  constructor(
    private readonly definition: StreamDefinition<State, Event>,
    private readonly store: EventStore,
    private readonly database: Database,
    private readonly onSnapshotError: (error: unknown) => void,
  ) {}

  /** The stream as it is now, read on from `cached` where that is still part of its history. */
  async latest(name: string, cached?: VersionedState<State>): Promise<VersionedState<State>> {
    const stream = this.definition.stream(name);
    const empty = { state: this.definition.initialState(name), head: EMPTY_STREAM, snapshotRevision: -1 };
    // Most streams are short, or nearly up to date, and one small read settles them.
    const firstPage = await this.readOn(stream, cached ?? empty, FIRST_PAGE_SIZE);
    if (firstPage?.isComplete) return firstPage.versioned;

    const start = firstPage?.versioned ?? empty;
    const snapshot = await this.loadSnapshot(stream, start.head.revision);
    const latest =
      (snapshot && (await this.readToEnd(stream, snapshot))) ?? (await this.readToEnd(stream, start));
    return latest ? this.snapshotIfDue(name, latest) : this.latest(name);
  }

  /** Saves a snapshot in the background once reading the events since the last would cost more than reading it. */
  snapshotIfDue(name: string, versioned: VersionedState<State>): VersionedState<State> {
    const { state, head, snapshotRevision } = versioned;
    if (
      head.revision - snapshotRevision <
      Math.max(MIN_EVENTS_BETWEEN_SNAPSHOTS, this.definition.bytes(state) / BYTES_PER_EVENT)
    )
      return versioned;
    this.database
      .query(
        `insert into shiplock.snapshots (stream, format, revision, event_id, state) values ($1, $2, $3, $4, $5)
         on conflict (stream) do update
         set format = excluded.format, revision = excluded.revision, event_id = excluded.event_id, state = excluded.state`,
        [
          this.definition.stream(name),
          SNAPSHOT_FORMAT,
          head.revision,
          head.eventId,
          JSON.stringify(this.definition.toSnapshot(state)),
        ],
      )
      .catch(this.onSnapshotError);
    return { ...versioned, snapshotRevision: head.revision };
  }

  private async loadSnapshot(stream: string, newerThan: number): Promise<VersionedState<State> | undefined> {
    const [row] = await this.database.urgent.query<{ revision: number; event_id: string; state: string }>(
      'select revision, event_id, state from shiplock.snapshots where stream = $1 and format = $2 and revision > $3',
      [stream, SNAPSHOT_FORMAT, newerThan],
    );
    if (!row) return undefined;
    const head = { revision: row.revision, eventId: row.event_id };
    const state = this.definition.fromSnapshot(JSON.parse(row.state));
    return { state, head, snapshotRevision: head.revision };
  }

  private async readToEnd(
    stream: string,
    from: VersionedState<State>,
  ): Promise<VersionedState<State> | undefined> {
    let page = await this.readOn(stream, from, PAGE_SIZE);
    while (page && !page.isComplete) page = await this.readOn(stream, page.versioned, PAGE_SIZE);
    return page?.versioned;
  }

  /** Folds one more page. Gives nothing if the log no longer has the event that `from` ends with. */
  private async readOn(
    stream: string,
    from: VersionedState<State>,
    limit: number,
  ): Promise<{ versioned: VersionedState<State>; isComplete: boolean } | undefined> {
    const { revision, eventId } = from.head;
    const page = await this.store.read(stream, Math.max(revision, 0), limit);
    if (eventId !== null && page[0]?.id !== eventId) return undefined;
    let { state } = from;
    for (const stored of page) {
      if (stored.revision <= revision) continue;
      if (isPlaceholder(stored)) {
        // The event that records the erasure replaces the whole state.
        const head = { revision: stored.body.erasedBefore - 1, eventId: null };
        return this.readOn(stream, { ...from, head }, limit);
      }
      const event = readEvent(stored) as Event;
      state = this.definition.evolve(state, event);
    }
    const last = page.at(-1);
    const head = last ? { revision: last.revision, eventId: last.id } : from.head;
    return {
      versioned: { ...from, state, head },
      isComplete: page.length < limit,
    };
  }
}
