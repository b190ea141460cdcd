import sql, { type Sql } from 'sql-template-tag';
import { readFreezeBefore } from '../../../../projections/audit/queries.js';
import { inScope, type NameFilter, nameFilters, overlaps, passes } from '../../../../projections/scope.js';
import { allOf, anyOf, oneOf } from '../../../../projections/sql.js';
import { type AuditItem, type EventType, isRehearsal } from '../../../contract/index.js';
import type { Queryable } from '../../../database/database.js';
import type { Scope } from '../../../domain/index.js';
import type { EventFilter } from './endpoints.js';

const DEFAULT_TYPES: readonly EventType[] = [
  'DeploymentSucceeded',
  'DeploymentFailed',
  'DeploymentAbandoned',
  'DeploymentCancelled',
  'LateResultReported',
  'ApprovalRequested',
  'PolicyOverridden',
  'LocksKept',
  'FreezeSet',
  'FreezeLifted',
  'RecoveryStarted',
  'RecoveryPauseEnded',
];

interface Filter {
  readonly types: readonly EventType[];
  readonly scope: Scope;
  readonly names: readonly NameFilter[];
}

/** Which events an endpoint gets. Of other projects it learns no more than a token with the same scope would. */
export class Subscription {
  /** Narrows the audit view to the rows that `select` may accept. */
  readonly where: Sql;
  private readonly filters: readonly Filter[];
  private readonly types: ReadonlySet<string>;

  constructor(
    private readonly database: Queryable,
    filters: readonly EventFilter[],
  ) {
    this.filters = filters.map(({ projects = null, environments = null, events = DEFAULT_TYPES }) => {
      const scope = { projects, environments };
      return { types: events, scope, names: nameFilters({}, scope) };
    });
    const types = this.filters.flatMap((filter) => filter.types);
    // Replacing a freeze can lift it here.
    this.types = new Set(types.includes('FreezeLifted') ? [...types, 'FreezeSet'] : types);
    this.where = allOf(
      oneOf('type', [...this.types]),
      anyOf(sql`environment is null`, ...this.filters.map(({ scope }) => inScope({}, scope))),
    );
  }

  mayInclude(type: string): boolean {
    return this.types.has(type);
  }

  /** The item as the endpoint is to see it, or nothing if it is not for the endpoint. */
  async select(item: AuditItem): Promise<AuditItem | undefined> {
    if (isOfRehearsal(item)) return undefined;
    if (this.filters.some(({ types, names }) => types.includes(item.type) && concerns(names, item)))
      return item;
    if (item.type !== 'FreezeSet' && item.type !== 'FreezeLifted') return undefined;

    // Neither event says what the freeze covered before. One that is set anew for somewhere else is lifted here.
    const { name } = item.data;
    const before = await readFreezeBefore(this.database, name, item.id);
    const isLifted = ({ types, names }: Filter): boolean =>
      types.includes('FreezeLifted') && overlaps(names, before!) && !concerns(names, item);
    return before && this.filters.some(isLifted)
      ? { ...item, type: 'FreezeLifted', data: { name } }
      : undefined;
  }

  async selectAll(items: readonly AuditItem[]): Promise<AuditItem[]> {
    const selected: AuditItem[] = [];
    for (const item of items) {
      const seen = await this.select(item);
      if (seen) selected.push(seen);
    }
    return selected;
  }
}

function concerns(names: readonly NameFilter[], item: AuditItem): boolean {
  if (item.type === 'RecoveryStarted') return true;
  const hasPatterns =
    item.type === 'FreezeSet' || item.type === 'RecoveryPauseExtended' || item.type === 'RecoveryPauseEnded';
  if (hasPatterns) return overlaps(names, item.data);
  const { project, data } = item;
  // A project's events about locks name their environment only in their data.
  return passes(
    names,
    project !== null && 'environment' in data ? { project, environment: data.environment } : item,
  );
}

/** A freeze belongs to no project, but names those that it covers. */
function isOfRehearsal({ project, data }: AuditItem): boolean {
  return isRehearsal(project ?? ('project' in data ? data.project : ''));
}
