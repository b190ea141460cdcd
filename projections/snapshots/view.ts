import type { EnvironmentState } from '../../src/domain/index.js';
import { type Columns, insertRows } from '../columns.js';
import { storedColumns } from '../environments/stored.js';
import type { FoldedEvent, View } from '../view.js';

/** A project's stream is cut into stretches of this many events. A past state is never more than one away. */
export const STRETCH = 1000;

interface Milestone {
  readonly stretch: number;
  readonly state: EnvironmentState;
}

const COLUMNS: Columns<Milestone> = {
  stretch: ['bigint', ({ stretch }) => stretch],
  project: ['text', ({ state }) => state.project],
  environment: ['text', ({ state }) => state.name],
  ...storedColumns(({ state }: Milestone) => state, 'past'),
};

/** Leaves out what is surely stored already, so that nearly every page has nothing to write. */
function milestonesIn(events: readonly FoldedEvent[]): Milestone[] {
  const found = new Map<string, Milestone>();
  for (const { revision, before: state } of events) {
    const stretch = Math.floor(revision / STRETCH);
    if (!state || stretch === 0) continue;
    if (Math.max(state.holder?.revision ?? 0, state.live?.revision ?? 0) >= stretch * STRETCH) continue;
    const key = `${state.project},${state.name},${stretch}`;
    if (!found.has(key)) found.set(key, { stretch, state });
  }
  return [...found.values()];
}

/** For time travel: an environment's state at the start of each stretch in which it changed, except the first. */
export const milestonesView: View = {
  table: 'milestones',
  key: ['project', 'environment', 'stretch'],

  create: (schema) => `
    create table ${schema}.milestones (
      stretch int not null,
      project text collate "C" not null,
      environment text collate "C" not null,
      deployment_ids text collate "C",
      body text not null,
      primary key (project, environment, stretch)
    );`,

  indexes: [],

  write: (schema, { events }) =>
    insertRows(`${schema}.milestones`, COLUMNS, milestonesIn(events), 'on conflict do nothing'),
};
