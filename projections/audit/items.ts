import sql from 'sql-template-tag';
import type { AuditItem } from '../../src/contract/index.js';
import { isoTime } from '../../src/domain/index.js';
import type { Shape } from '../select.js';
import { view } from '../view.js';

interface AuditRow extends Omit<AuditItem, 'id' | 'at' | 'deploymentId' | 'data'> {
  readonly seq: number;
  readonly ms: number;
  readonly body: string;
}

/** About what an item's field names, ids and time take as JSON. */
const FRAME_BYTES = 250;

export const auditItems: Shape<AuditRow, AuditItem> = {
  table: view('audit'),
  columns: `seq, type, round(date_part('epoch', at) * 1000) as ms, project, environment, revision, principal, actor,
    request_id as "requestId"`,
  bytes: sql`${FRAME_BYTES} + octet_length(body) + octet_length(concat(project, environment, principal, actor))`,
  item: ({ seq: id, type, ms, body, ...columns }) => {
    const data = JSON.parse(body) as AuditItem['data'];
    const deploymentId = 'deploymentId' in data ? data.deploymentId : null;
    return { id, type, at: isoTime(ms), ...columns, deploymentId, data } as AuditItem;
  },
};
