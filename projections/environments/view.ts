import { attentionFor, type EnvironmentState, isoTime, nextDueAt } from '../../src/domain/index.js';
import { type Columns, insertRows } from '../columns.js';
import type { View } from '../view.js';
import { searchText } from './search.js';
import { storedColumns } from './stored.js';

function dueAt(environment: EnvironmentState): string | null {
  const due = nextDueAt(environment);
  return due === null ? null : isoTime(due);
}

const isBusy = ({ holder, queue, holds }: EnvironmentState): boolean =>
  holder !== null || queue.length + holds.length > 0;

function attentionSince(environment: EnvironmentState): number | null {
  const attention = attentionFor(environment);
  return attention ? Date.parse(attention.at) : null;
}

const COLUMNS: Columns<EnvironmentState> = {
  due_at: ['timestamptz', dueAt],
  busy: ['boolean', isBusy],
  destroyed: ['boolean', (state) => state.destroyed && !state.liveUncertain && !isBusy(state)],
  unknown_name: ['boolean', (state) => state.isUnknownName ?? false],
  attention_since: ['bigint', attentionSince],
  attention_until: ['bigint', (state) => attentionFor(state)?.until ?? null],
  live_fence: ['bigint', ({ live }) => live && live.fence],
  search_text: ['text', searchText],
  project: ['text', ({ project }) => project],
  environment: ['text', ({ name }) => name],
  ...storedColumns((state: EnvironmentState) => state, 'present'),
};

const UPDATES = Object.keys(COLUMNS)
  .filter((name) => name !== 'project' && name !== 'environment')
  .map((name) => `${name} = excluded.${name}`);

/** Each environment's state, which the fold resumes from, and the next deadline of its deployments. */
export const environmentsView: View = {
  table: 'environments',
  key: ['project', 'environment'],

  // Rows are rewritten all day: spare room keeps a new version on its page.
  create: (schema) => `
    create table ${schema}.environments (
      due_at timestamptz,
      attention_since bigint,
      attention_until bigint,
      live_fence bigint,
      busy boolean not null,
      destroyed boolean not null,
      unknown_name boolean not null,
      project text collate "C" not null,
      environment text collate "C" not null,
      deployment_ids text collate "C",
      search_text text collate "C" not null,
      body text not null,
      primary key (project, environment)
    ) with (fillfactor = 70);`,

  indexes: [
    'environments (due_at) where due_at is not null',
    'environments (project, environment) where busy',
    'environments (attention_until) where attention_until is not null',
  ],

  write: (schema, { environments }) =>
    insertRows(
      `${schema}.environments`,
      COLUMNS,
      environments,
      `on conflict (project, environment) do update set ${UPDATES.join(', ')}`,
    ),
};
