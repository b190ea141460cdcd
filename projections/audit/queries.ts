import type { AuditItem, AuditQuery, Page } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { Conditions, pageBySeq, type Scope } from '../conditions.js';
import { VIEWS } from '../view.js';

export interface AuditScope extends Scope {
  /** Whether the reader may see tokens being created and revoked. */
  readonly tokens: boolean;
}

export function listAudit(
  database: Queryable,
  query: AuditQuery,
  scope: AuditScope,
): Promise<Page<AuditItem>> {
  const where = new Conditions()
    .place(query, scope)
    .oneOf('type', query.type)
    .compare('actor =', query.actor)
    .compare('request_id =', query.requestId)
    .compare('at >=', query.since)
    .compare('at <', query.until);
  if (!query.type) where.add(`type <> 'DeploymentHeartbeat'`);
  if (!scope.tokens) where.add(`type not in ('TokenCreated', 'TokenRevoked')`);
  return pageBySeq(database, `${VIEWS}.audit`, where, query);
}
