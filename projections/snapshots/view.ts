import type { EnvironmentState } from '../../src/domain/index.js';
import { type Columns, insertRows } from '../columns.js';
import { keyOf, storedColumns } from '../environments/stored.js';
import { withoutMeasurements } from '../stats/sampler.js';
import type { FoldedEvent, View } from '../view.js';

/** A project's stream is cut into segments of this many events. A past state is never more than one away. */
export const SEGMENT_EVENTS = 2000;

interface Snapshot {
  readonly segment: number;
  readonly state: EnvironmentState;
}

const COLUMNS: Columns<Snapshot> = {
  segment: ['bigint', ({ segment }) => segment],
  project: ['text', ({ state }) => state.project],
  environment: ['text', ({ state }) => state.name],
  ...storedColumns(({ state }: Snapshot) => state, 'past'),
};

/** Leaves out what is surely stored already, so that nearly every page has nothing to write. */
function snapshotsIn(events: readonly FoldedEvent[]): Snapshot[] {
  const found = new Map<string, Snapshot>();
  for (const { revision, before: state } of events) {
    const segment = Math.floor(revision / SEGMENT_EVENTS);
    if (!state || segment === 0) continue;
    if (Math.max(state.holder?.revision ?? 0, state.live?.revision ?? 0) >= segment * SEGMENT_EVENTS)
      continue;
    const key = `${segment} ${keyOf(state)}`;
    if (!found.has(key)) found.set(key, { segment, state: withoutMeasurements(state) });
  }
  return [...found.values()];
}

/** For time travel: an environment's state at the start of each segment in which it changed, except the first. */
export const snapshotsView: View = {
  table: 'snapshots',
  key: ['project', 'environment', 'segment'],

  create: (schema) => `
    create table ${schema}.snapshots (
      segment int not null,
      project text collate "C" not null,
      environment text collate "C" not null,
      deployment_ids text collate "C",
      body text not null,
      primary key (project, environment, segment)
    );`,

  indexes: [],

  write: (schema, { events }) =>
    insertRows(`${schema}.snapshots`, COLUMNS, snapshotsIn(events), 'on conflict do nothing'),
};
