import { type EnvironmentState, isoTime, nextDueAt } from '../../src/domain/index.js';
import { type Columns, insertRows } from '../columns.js';
import type { View } from '../view.js';
import { storedColumns } from './stored.js';

function dueAt(environment: EnvironmentState): string | null {
  const due = nextDueAt(environment);
  return due === null ? null : isoTime(due);
}

const COLUMNS: Columns<EnvironmentState> = {
  due_at: ['timestamptz', dueAt],
  busy: ['boolean', ({ holder, queue, holds }) => holder !== null || queue.length + holds.length > 0],
  project: ['text', ({ project }) => project],
  environment: ['text', ({ name }) => name],
  ...storedColumns((state: EnvironmentState) => state, 'present'),
};

/** Each environment's state, which the fold resumes from, and the next deadline of its deployments. */
export const environmentsView: View = {
  table: 'environments',
  key: ['project', 'environment'],

  // Rows are rewritten all day: spare room keeps a new version on its page.
  create: (schema) => `
    create table ${schema}.environments (
      due_at timestamptz,
      busy boolean not null,
      project text collate "C" not null,
      environment text collate "C" not null,
      deployment_ids text collate "C",
      body text not null,
      primary key (project, environment)
    ) with (fillfactor = 70);`,

  indexes: [
    'environments (due_at) where due_at is not null',
    'environments (project, environment) where busy',
  ],

  write: (schema, { environments }) =>
    insertRows(
      `${schema}.environments`,
      COLUMNS,
      environments,
      `on conflict (project, environment) do update
       set due_at = excluded.due_at, busy = excluded.busy, deployment_ids = excluded.deployment_ids, body = excluded.body`,
    ),
};
