import sql, { type Sql } from 'sql-template-tag';
import type { AuditItem, AuditQuery, EventData, Page } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { historyPage } from '../history-page.js';
import { EVERYWHERE, nameFilters, type ReadScope } from '../scope.js';
import { DEFAULT_PAGE_SIZE } from '../select.js';
import { allOf, compare, oneOf } from '../sql.js';
import { VIEWS } from '../view.js';
import { coveringIds } from './covering.js';
import { auditItems } from './items.js';
import { COVERING_TYPES, IS_COVERING } from './view.js';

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
  scope: ReadScope,
): Promise<Page<AuditItem>> {
  const filters = allOf(
    filtersOf(query),
    scope.hiddenTypes && sql`type <> all(${scope.hiddenTypes}::text[])`,
  );
  return historyPage(database, auditItems, 'at', filters, query, scope);
}

/** As `listAudit`, with the freezes, policies and recoveries that covered them. */
export async function listAuditWithRestrictions(
  database: Queryable,
  query: AuditQuery,
  scope: ReadScope,
): Promise<Page<AuditItem>> {
  let page = await listAudit(database, query, scope);
  const filters = nameFilters(query, scope);
  // A list that nothing narrows has them already.
  if (filters.length === 0) return page;
  if (query.type && !COVERING_TYPES.some((type) => query.type?.includes(type))) return page;

  const anywhere = { ...query, project: undefined, environment: undefined };
  for await (const ids of coveringIds(database, query.project, filters)) {
    if (ids.length === 0) continue;
    const where = sql`${filtersOf(query)} and seq = any(${ids}::bigint[])`;
    page = merge([page, await historyPage(database, auditItems, 'at', where, anywhere, EVERYWHERE)], query);
  }
  return page;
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

/** What a freeze covered just before the event `seq`, unless it had been lifted or never set. */
export async function readFreezeBefore(
  database: Queryable,
  name: string,
  seq: number,
): Promise<EventData<'FreezeSet'> | undefined> {
  // Quotes within a JSON string are escaped, so only the field itself can match.
  const [last] = await database.query<{ type: string; body: string }>(
    `select type, body from ${VIEWS}.audit_decisions
     where ${IS_COVERING} and type like 'Freeze%' and seq < $1 and strpos(body, $2) > 0 order by seq desc limit 1`,
    [seq, `"name":${JSON.stringify(name)}`],
  );
  return last?.type === 'FreezeSet' ? (JSON.parse(last.body) as EventData<'FreezeSet'>) : undefined;
}

export async function wasTokenRevoked(database: Queryable, name: string): Promise<boolean> {
  const rows = await database.query(
    `select from ${VIEWS}.audit_decisions where type = 'TokenRevoked' and body = $1 limit 1`,
    [JSON.stringify({ name })],
  );
  return rows.length > 0;
}
