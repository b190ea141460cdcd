import type { AuditItem } from '../../src/contract/index.js';
import { column, lines } from '../columns.js';
import type { FoldedEvent, View } from '../view.js';
import { createTimeOrder, writeTimeOrder } from './time-order.js';

/** What readers see of an event: everything but its secrets. */
function auditItem({ seq, revision, event, actor }: FoldedEvent): AuditItem {
  const { type, at, project, environment, principal, requestId } = event;
  const data = event.data as AuditItem['data'];
  const deploymentId = (data.deploymentId ?? null) as string | null;
  return {
    id: seq,
    type,
    at,
    project,
    environment,
    revision,
    principal,
    actor,
    requestId,
    deploymentId,
    data,
  };
}

/** Every event. Heartbeats have a partition of their own, so they neither slow the other pages nor pay for their indexes. */
export const auditView: View = {
  table: 'audit',
  key: ['seq'],

  create: (schema) => `
    create table ${schema}.audit (
      seq bigint not null,
      at timestamptz not null,
      type text collate "C" not null,
      project text collate "C",
      environment text collate "C",
      actor text collate "C",
      request_id text collate "C" not null,
      body text not null
    ) partition by list (type);
    create table ${schema}.audit_heartbeats partition of ${schema}.audit for values in ('DeploymentHeartbeat');
    create table ${schema}.audit_decisions partition of ${schema}.audit default;
    ${createTimeOrder(schema)}`,

  index: (schema) => `
    create index on ${schema}.audit (seq);
    create index on ${schema}.audit (project, seq);
    create index on ${schema}.audit (at);
    create index on ${schema}.audit_decisions (environment, project, seq);
    create index on ${schema}.audit_decisions (request_id);
    create index on ${schema}.audit_decisions (actor, seq) where actor is not null;
    -- The commonest types are found soon enough without it.
    create index on ${schema}.audit_decisions (type, seq) where type not in ('PublishRequested', 'DeploymentClaimed');`,

  async write(transaction, schema, { events }) {
    await transaction.query(
      `insert into ${schema}.audit
       select * from unnest(${column(1, 'bigint')}, ${column(2, 'timestamptz')}, ${column(3)}, ${column(4)}, ${column(5)}, $6::text[], ${column(7)}, ${column(8)})`,
      [
        lines(events, ({ seq }) => seq),
        lines(events, ({ event }) => event.at),
        lines(events, ({ event }) => event.type),
        lines(events, ({ event }) => event.project),
        lines(events, ({ event }) => event.environment),
        events.map(({ actor }) => actor),
        lines(events, ({ event }) => event.requestId),
        lines(events, (folded) => JSON.stringify(auditItem(folded))),
      ],
    );
    await writeTimeOrder(transaction, schema, events);
  },
};
