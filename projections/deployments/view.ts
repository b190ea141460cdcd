import { isAwaitingApproval } from '../../src/domain/index.js';
import { type Columns, insertRows } from '../columns.js';
import type { ChangedDeployment, View } from '../view.js';

const COLUMNS: Columns<ChangedDeployment> = {
  seq: ['bigint', ({ seq }) => seq],
  requested_at: ['timestamptz', ({ deployment }) => deployment.requestedAt],
  id: ['text', ({ deployment }) => deployment.id],
  project: ['text', ({ deployment }) => deployment.project],
  environment: ['text', ({ deployment }) => deployment.environment],
  status: ['text', ({ deployment }) => deployment.status],
  awaits_approval: ['boolean', ({ deployment }) => isAwaitingApproval(deployment)],
  run_by: ['text', ({ deployment }) => deployment.runBy],
  kind: ['text', ({ deployment }) => deployment.kind],
  version: ['prose', ({ deployment }) => deployment.version],
  actor: ['prose', ({ deployment }) => deployment.actor],
  body: ['text', ({ deployment }) => JSON.stringify(deployment)],
};

/** Every deployment there has been. `body` is the domain's state; the other columns only serve to find it. */
export const deploymentsView: View = {
  table: 'deployments',
  key: ['id'],

  create: (schema) => `
    create table ${schema}.deployments (
      seq bigint not null,
      requested_at timestamptz not null,
      awaits_approval boolean not null,
      id text collate "C" primary key,
      project text collate "C" not null,
      environment text collate "C" not null,
      status text collate "C" not null,
      run_by text collate "C" not null,
      kind text collate "C" not null,
      version text collate "C",
      actor text collate "C",
      body text not null
    );`,

  indexes: [
    'deployments (seq)',
    'deployments (project, seq)',
    'deployments (environment, project, seq)',
    `deployments (status, seq) where status <> 'succeeded'`,
    'deployments (actor, seq) where actor is not null',
  ],

  write: (schema, { deployments }) =>
    insertRows(
      `${schema}.deployments`,
      COLUMNS,
      deployments,
      'on conflict (id) do update set status = excluded.status, awaits_approval = excluded.awaits_approval, body = excluded.body',
    ),
};
