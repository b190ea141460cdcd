import type { AuditItem, AuditQuery, Page } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { Conditions, EVERYWHERE, type Scope } from '../conditions.js';
import { historyPage } from '../history-page.js';
import { DEFAULT_PAGE_SIZE } from '../select.js';
import { VIEWS } from '../view.js';
import { COVERING_TYPES, findCoveringEvents } from './covering.js';
import { auditItems } from './items.js';

export interface AuditScope extends Scope {
  /** Whether the reader may see tokens being created and revoked. */
  readonly tokens: boolean;
}

function conditionsOf({ type, requestId, principal, by }: AuditQuery): Conditions {
  const where = new Conditions()
    .oneOf('type', type)
    .compare('request_id =', requestId)
    .compare('principal =', principal);
  if (by !== undefined)
    where.add(`(actor = ${where.parameter(by)} or principal = ${where.parameter(by.toLowerCase())})`);
  return type ? where : where.add(`type <> 'DeploymentHeartbeat'`);
}

/** The events that belong to the place asked for. */
export function listAudit(
  database: Queryable,
  query: AuditQuery,
  scope: AuditScope,
): Promise<Page<AuditItem>> {
  const where = conditionsOf(query);
  if (!scope.tokens) where.add(`type not in ('TokenCreated', 'TokenRevoked')`);
  return historyPage(database, auditItems, 'at', where, query, scope);
}

/** As `listAudit`, with the freezes and recoveries that covered the place. */
export async function listAuditWithFreezes(
  database: Queryable,
  query: AuditQuery,
  scope: AuditScope,
): Promise<Page<AuditItem>> {
  const own = await listAudit(database, query, scope);
  const patterns = [[query.project ?? '*'], [query.environment ?? '*'], scope.projects, scope.environments];
  // With no place to narrow to, the list has them already.
  if (patterns.every((each) => each?.includes('*') ?? true)) return own;
  if (query.type && !query.type.some((type) => COVERING_TYPES.includes(type))) return own;

  const where = conditionsOf(query);
  where.add(`seq = any(${where.parameter(await findCoveringEvents(database, query, scope))}::bigint[])`);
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
