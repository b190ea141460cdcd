import type { AuditItem, AuditQuery, Page } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { Conditions, type Scope } from '../conditions.js';
import { historyPage } from '../history-page.js';
import { auditItems } from './items.js';

export interface AuditScope extends Scope {
  /** Whether the reader may see tokens being created and revoked. */
  readonly tokens: boolean;
}

export function listAudit(
  database: Queryable,
  query: AuditQuery,
  scope: AuditScope,
): Promise<Page<AuditItem>> {
  const where = new Conditions().oneOf('type', query.type).compare('request_id =', query.requestId);
  if (!query.type) where.add(`type <> 'DeploymentHeartbeat'`);
  if (!scope.tokens) where.add(`type not in ('TokenCreated', 'TokenRevoked')`);
  return historyPage(database, auditItems, 'at', where, query, scope);
}
