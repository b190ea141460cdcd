import { type EnvironmentState, isoTime, nextDueAt } from '../../src/domain/index.js';
import { column, lines } from '../columns.js';
import type { View } from '../view.js';

function dueAt(environment: EnvironmentState): string | null {
  const due = nextDueAt(environment);
  return due === null ? null : isoTime(due);
}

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
      body text not null,
      primary key (project, environment)
    ) with (fillfactor = 70);`,

  index: (schema) => `
    create index on ${schema}.environments (due_at) where due_at is not null;
    create index on ${schema}.environments (project, environment) where busy;`,

  write: async (transaction, schema, { environments }) =>
    environments.length > 0 &&
    transaction.query(
      `insert into ${schema}.environments
       select * from unnest(${column(1, 'timestamptz')}, ${column(2, 'boolean')}, ${column(3)}, ${column(4)}, ${column(5)})
       on conflict (project, environment) do update set due_at = excluded.due_at, busy = excluded.busy, body = excluded.body`,
      [
        lines(environments, dueAt),
        lines(environments, ({ holder, queue, holds }) => holder !== null || queue.length + holds.length > 0),
        lines(environments, ({ project }) => project),
        lines(environments, ({ name }) => name),
        lines(environments, (environment) => JSON.stringify(environment)),
      ],
    ),
};
