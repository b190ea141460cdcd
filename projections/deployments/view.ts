import { column, lines } from '../columns.js';
import type { View } from '../view.js';

/** Every deployment there has been. `body` is the domain's state; the other columns only serve to find it. */
export const deploymentsView: View = {
  table: 'deployments',
  key: ['id'],

  create: (schema) => `
    create table ${schema}.deployments (
      seq bigint not null,
      requested_at timestamptz not null,
      id text collate "C" primary key,
      project text collate "C" not null,
      environment text collate "C" not null,
      status text collate "C" not null,
      run_by text collate "C" not null,
      actor text collate "C",
      body text not null
    );`,

  index: (schema) => `
    create index on ${schema}.deployments (seq);
    create index on ${schema}.deployments (project, seq);
    create index on ${schema}.deployments (environment, project, seq);
    create index on ${schema}.deployments (status, seq) where status <> 'succeeded';
    create index on ${schema}.deployments (actor, seq) where actor is not null;`,

  write: async (transaction, schema, { deployments }) =>
    deployments.length > 0 &&
    transaction.query(
      `insert into ${schema}.deployments
       select * from unnest(${column(1, 'bigint')}, ${column(2, 'timestamptz')}, ${column(3)}, ${column(4)}, ${column(5)}, ${column(6)}, ${column(7)}, $8::text[], ${column(9)})
       on conflict (id) do update set status = excluded.status, body = excluded.body`,
      [
        lines(deployments, ({ seq }) => seq),
        lines(deployments, ({ deployment }) => deployment.requestedAt),
        lines(deployments, ({ deployment }) => deployment.id),
        lines(deployments, ({ deployment }) => deployment.project),
        lines(deployments, ({ deployment }) => deployment.environment),
        lines(deployments, ({ deployment }) => deployment.status),
        lines(deployments, ({ deployment }) => deployment.runBy),
        deployments.map(({ deployment }) => deployment.actor),
        lines(deployments, ({ deployment }) => JSON.stringify(deployment)),
      ],
    ),
};
