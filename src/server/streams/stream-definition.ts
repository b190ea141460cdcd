import type { AnyEvent, Decider } from '../../domain/index.js';
import type { StreamHead } from '../../store/event-store.js';

/** How the streams of one kind (projects, slugs, control) are named, folded and kept in memory. */
export interface StreamDefinition<State, Event extends AnyEvent> extends Pick<
  Decider<State, never, Event, unknown>,
  'initialState' | 'evolve'
> {
  stream(name: string): string;
  /** Roughly the memory that a state takes. It must be cheap: it is asked after every append. */
  bytes(state: State): number;
  toSnapshot(state: State): unknown;
  fromSnapshot(snapshot: unknown): State;
}

/** A stream's state as of `head`. Only the store can say whether that is still its head. */
export interface VersionedState<State> {
  readonly state: State;
  readonly head: StreamHead;
  /** The revision of the latest snapshot that this replica knows of. */
  readonly snapshotRevision: number;
}
