import { randomUUID } from 'node:crypto';
import { LOG_START, type Position } from '../event-store.js';
import { appendEvents, readForwards } from './calls.js';
import type { Attempt } from './connection.js';
import type { Namespace } from './namespace.js';
import { packPosition } from './positions.js';

/** A store is created once and restored at most once, so each marker has a fixed revision. */
const MARKERS = ['StoreCreated', 'RestoreStarted', 'RestoreFinished'] as const;
export type Marker = (typeof MARKERS)[number];

export interface StoreState {
  /** Tells this store from every other, and from itself once emptied. Absent until the store is first used. */
  readonly identity: string | undefined;
  /** None of the store's events lies before this. */
  readonly origin: Position;
  readonly restoreUnfinished: boolean;
}

export async function readState(attempt: Attempt, namespace: Namespace): Promise<StoreState> {
  const markers = await readForwards(attempt, namespace.markerStream, 0, MARKERS.length);
  const [created] = markers;
  return {
    identity: created?.id,
    origin: created ? packPosition(created.position!) : LOG_START,
    restoreUnfinished: markers.at(-1)?.type === 'RestoreStarted',
  };
}

/** Of several processes that write one marker, only the first gets true. */
export async function writeMarker(attempt: Attempt, namespace: Namespace, type: Marker): Promise<boolean> {
  const events = [{ id: randomUUID(), type, json: '{}' }];
  const request = { stream: namespace.markerStream, revision: MARKERS.indexOf(type) - 1, events };
  return (await appendEvents(attempt, request)) !== 'conflict';
}

export const RESTORE_AGAIN =
  'Restore again with an empty database and a new namespace=NAME in SHIPLOCK_EVENTSTORE_URL, or an emptied server.';
