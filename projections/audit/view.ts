import { FREEZE_EVENT_TYPES } from '../../src/domain/index.js';
import { type Columns, insertRows } from '../columns.js';
import type { FoldedEvent, View } from '../view.js';
import { createClockSteps } from './clock-steps.js';
import { createTimeOrder, writeTimeOrder } from './time-order.js';

/** Events that belong to no project, and yet stop or allow its deploys. */
export const COVERING_TYPES = [...FREEZE_EVENT_TYPES, 'PolicySet', 'PolicyRemoved'] as const;
export const IS_COVERING = `type in ('${COVERING_TYPES.join("', '")}')`;

/**
 * A log in this database numbers its events as the views do, so readers find an event's data there by its `seq`. No
 * position in EventStoreDB is that small. Tokens are searched for by their data, so events of no project keep theirs.
 */
function needsCopyOfData({ seq, position, event }: FoldedEvent): boolean {
  return position !== BigInt(seq) || event.project === null;
}

/** What readers search for in an event. Its secrets are left out. */
const COLUMNS: Columns<FoldedEvent> = {
  seq: ['bigint', ({ seq }) => seq],
  at: ['timestamptz', ({ event }) => event.at],
  revision: ['bigint', ({ revision }) => revision],
  type: ['text', ({ event }) => event.type],
  project: ['text', ({ event }) => event.project],
  environment: ['text', ({ event }) => event.environment],
  principal: ['text', ({ event }) => event.principal],
  actor: ['prose', ({ actor }) => actor?.name ?? null],
  actor_principal: [
    'text',
    ({ actor, event }) => (actor && actor.principal !== event.principal ? actor.principal : null),
  ],
  actor_verified_by: ['text', ({ actor }) => actor?.verifiedBy ?? null],
  request_id: ['text', ({ event }) => event.requestId],
  body: ['text', (folded) => (needsCopyOfData(folded) ? JSON.stringify(folded.event.data) : null)],
};

/** Every event. Heartbeats have a partition of their own, so they neither slow the other pages nor pay for their indexes. */
export const auditView: View = {
  table: 'audit',
  key: ['seq'],

  create: (schema) => `
    create table ${schema}.audit (
      seq bigint not null,
      at timestamptz not null,
      revision bigint not null,
      type text collate "C" not null,
      project text collate "C",
      environment text collate "C",
      principal text collate "C" not null,
      actor text collate "C",
      actor_principal text,
      actor_verified_by text,
      request_id text collate "C" not null,
      body text
    ) partition by list (type);
    create table ${schema}.audit_heartbeats partition of ${schema}.audit for values in ('DeploymentHeartbeat');
    create table ${schema}.audit_decisions partition of ${schema}.audit default;
    ${createTimeOrder(schema)}
    ${createClockSteps(schema)}`,

  indexes: [
    'audit (seq)',
    'audit (project, seq)',
    'audit_decisions (at)',
    'audit_decisions (environment, project, seq)',
    'audit_decisions (request_id)',
    'audit_decisions (actor, seq) where actor is not null',
    'audit_decisions (principal, seq)',
    `audit_decisions (seq) where ${IS_COVERING}`,
    // The commonest types are found soon enough without it.
    `audit_decisions (type, seq) where type not in ('PublishRequested', 'DeploymentClaimed')`,
  ],

  *write(schema, { events }) {
    yield* insertRows(`${schema}.audit`, COLUMNS, events);
    yield writeTimeOrder(schema, events);
  },
};
