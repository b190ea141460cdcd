import sql, { type Sql } from 'sql-template-tag';
import type { AuditItem } from '../../src/contract/index.js';
import { isoTime } from '../../src/domain/index.js';
import type { Shape } from '../select.js';
import { view } from '../view.js';

interface AuditRow extends Omit<
  AuditItem,
  'id' | 'at' | 'deploymentId' | 'data' | 'actorPrincipal' | 'actorVerifiedBy'
> {
  readonly actorPrincipal: string | null;
  readonly actorVerifiedBy: string | null;
  readonly seq: number;
  readonly ms: number;
  readonly body: string;
}

/** About what an item's field names, ids and time take as JSON. */
const FRAME_BYTES = 250;
/** About what an item has besides its actor and what is in the stored event. */
const EXTRA_BYTES = 80;

/** For a row that has no copy of its event's data. */
const fromLog = (value: Sql): Sql => sql`(select ${value} from shiplock.events where position = page.seq)`;

export const auditItems: Shape<AuditRow, AuditItem> = {
  table: view('audit'),
  columns: `seq, type, round(date_part('epoch', at) * 1000) as ms, project, environment, revision, principal, actor,
    actor_principal as "actorPrincipal", actor_verified_by as "actorVerifiedBy", request_id as "requestId"`,
  body: sql`coalesce('{"data":' || body || '}', ${fromLog(sql`body`)})`,
  bytes: sql`octet_length(concat(actor, actor_principal, actor_verified_by)) + coalesce(
    ${FRAME_BYTES} + octet_length(body) + octet_length(concat(project, environment, principal)),
    ${EXTRA_BYTES} + ${fromLog(sql`octet_length(body)`)})`,
  item: ({ seq: id, type, ms, body, actorPrincipal, actorVerifiedBy, ...columns }) => {
    // An event that was damaged after it was folded must not fail the lists and feeds of other projects.
    const { data = {} } = JSON.parse(body) as { data?: AuditItem['data'] };
    const deploymentId = 'deploymentId' in data ? data.deploymentId : null;
    const attribution = {
      ...(actorPrincipal && { actorPrincipal }),
      ...(actorVerifiedBy && { actorVerifiedBy }),
    };
    return { id, type, at: isoTime(ms), ...columns, ...attribution, deploymentId, data } as AuditItem;
  },
};
