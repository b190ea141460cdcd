import type { AnyEvent } from '../../domain/index.js';
import type { StreamHead } from '../../store/event-store.js';

/** How the streams of one kind (projects, slugs, control) are named and folded. */
export interface StreamKind<State, Event extends AnyEvent> {
  stream(name: string): string;
  empty(name: string): State;
  evolve(state: State, event: Event): State;
  /** Roughly the memory that a state takes. It must be cheap: it is asked after every append. */
  bytes(state: State): number;
  toSnapshot(state: State): unknown;
  fromSnapshot(snapshot: unknown): State;
}

/** A stream's state as of `head`. Only the store can say whether that is still its head. */
export interface Known<State> {
  readonly state: State;
  readonly head: StreamHead;
  /** The revision of the latest snapshot that this replica knows of. */
  readonly snapshotRevision: number;
}
