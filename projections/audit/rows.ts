import type { EventType } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { Conditions, EVERYWHERE, type Scope, selectWithinBytes } from '../conditions.js';
import { readCheckpoint } from '../schema.js';
import { VIEWS } from '../view.js';

/** An audit item as it is stored, so that it can be routed and passed on without being parsed. */
export interface AuditRow {
  readonly seq: number;
  readonly type: EventType;
  readonly project: string | null;
  readonly environment: string | null;
  /** The `AuditItem`, as JSON on one line. */
  readonly body: string;
}

export interface Stretch {
  readonly after: number;
  /** No higher than the views' checkpoint. */
  readonly head: number;
  readonly limit: number;
  readonly bytes?: number;
  readonly project?: string;
  readonly environment?: string;
  readonly projects?: readonly string[];
  readonly type?: readonly EventType[];
  readonly since?: string;
  readonly scope?: Scope;
}

/** Bounds the work of one query, however few rows pass its filters. */
const MOST_SCANNED = 20_000;

/** The next rows of the log that pass the filters, and the number of the last event that was considered. */
export async function readStretch(
  database: Queryable,
  stretch: Stretch,
): Promise<{ rows: AuditRow[]; through: number }> {
  const { after, head, limit, projects, type, scope = EVERYWHERE } = stretch;
  const end = Math.min(head, after + MOST_SCANNED);
  const where = new Conditions()
    .compare('seq >', after)
    .compare('seq <=', end)
    .compare('at >=', stretch.since)
    .place(stretch, scope)
    .oneOf('project', projects)
    .oneOf('type', type);
  const columns = 'seq, type, project, environment';
  const select = { columns, from: `${VIEWS}.audit`, where, order: 'seq', limit, bytes: stretch.bytes };
  const { rows, hasMore } = await selectWithinBytes<AuditRow>(database, select);
  return { rows, through: (hasMore ? rows.at(-1)?.seq : undefined) ?? end };
}

const DEPLOYMENT_KEY = ',"deploymentId":';

/** The item's own `deploymentId` comes before its `data`, and no string can hold the key's bare quotes. */
export function isAbout({ body }: AuditRow, deploymentId: string): boolean {
  return body.startsWith(`"${deploymentId}"`, body.indexOf(DEPLOYMENT_KEY) + DEPLOYMENT_KEY.length);
}

/** The number of the last event that the audit view holds. */
export async function lastAuditId(database: Queryable): Promise<number> {
  return (await readCheckpoint(database, VIEWS)).seq;
}
