import sql, { type Sql } from 'sql-template-tag';
import type { AuditItem, AuditQuery, EventType, Page } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { historyPage } from '../history-page.js';
import { EVERYWHERE, nameFilters, type ReadScope } from '../scope.js';
import { DEFAULT_PAGE_SIZE } from '../select.js';
import { allOf, compare, oneOf } from '../sql.js';
import { VIEWS } from '../view.js';
import { COVERING_TYPES, findCoveringEvents } from './covering.js';
import { auditItems } from './items.js';

export interface AuditScope extends ReadScope {
  /** The types of event that the reader may not see. */
  readonly hiddenTypes?: readonly EventType[];
}

function filtersOf({ type, requestId, principal, by }: AuditQuery): Sql {
  return allOf(
    type ? oneOf('type', type) : sql`type <> 'DeploymentHeartbeat'`,
    compare('request_id =', requestId),
    compare('principal =', principal),
    by !== undefined && sql`(actor = ${by} or principal = ${by.toLowerCase()})`,
  );
}

/** The events that belong to the projects and environments asked for. */
export function listAudit(
  database: Queryable,
  query: AuditQuery,
  scope: AuditScope,
): Promise<Page<AuditItem>> {
  const filters = allOf(
    filtersOf(query),
    scope.hiddenTypes && sql`type <> all(${scope.hiddenTypes}::text[])`,
  );
  return historyPage(database, auditItems, 'at', filters, query, scope);
}

/** As `listAudit`, with the freezes and recoveries that covered them. */
export async function listAuditWithFreezes(
  database: Queryable,
  query: AuditQuery,
  scope: AuditScope,
): Promise<Page<AuditItem>> {
  const own = await listAudit(database, query, scope);
  // A list that nothing narrows has them already.
  if (nameFilters(query, scope).length === 0) return own;
  if (query.type && !query.type.some((type) => COVERING_TYPES.includes(type))) return own;

  const where = sql`${filtersOf(query)} and seq = any(${await findCoveringEvents(database, query, scope)}::bigint[])`;
  const anywhere = { ...query, project: undefined, environment: undefined };
  return merge([own, await historyPage(database, auditItems, 'at', where, anywhere, EVERYWHERE)], query);
}

function merge(pages: Page<AuditItem>[], { order, limit = DEFAULT_PAGE_SIZE }: AuditQuery): Page<AuditItem> {
  const rank = (id: number): number => (order === 'asc' ? id : -id);
  // Nothing is known of a list beyond the end of its page.
  const end = Math.min(...pages.map(({ next }) => (next === null ? Infinity : rank(Number(next)))));
  const known = pages
    .flatMap((page) => page.items)
    .filter(({ id }) => rank(id) <= end)
    .sort((left, right) => rank(left.id) - rank(right.id));
  const items = known.slice(0, limit);
  return { items, next: end < Infinity || known.length > limit ? String(items.at(-1)?.id) : null };
}

export async function wasTokenRevoked(database: Queryable, name: string): Promise<boolean> {
  const rows = await database.query(
    `select from ${VIEWS}.audit_decisions where type = 'TokenRevoked' and body = $1 limit 1`,
    [JSON.stringify({ name })],
  );
  return rows.length > 0;
}
