import type { AuditQuery } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { patternsOverlap } from '../../src/domain/index.js';
import type { Scope } from '../conditions.js';
import { VIEWS } from '../view.js';

interface Row {
  readonly seq: number;
  readonly type: string;
  readonly name: string | null;
  readonly project: string | null;
  readonly environment: string | null;
}

/** Events that belong to no project, and yet stop or allow its deploys. */
export const COVERING_TYPES = ['FreezeSet', 'FreezeLifted', 'RecoveryStarted', 'RecoveryPauseEnded'];

const touches = (pattern: string, asked: string | undefined, scope: readonly string[] | null): boolean =>
  patternsOverlap(pattern, asked ?? '*') && (scope?.some((own) => patternsOverlap(own, pattern)) ?? true);

/**
 * The numbers of the events of `COVERING_TYPES` that concern the place asked for, within the reader's scope. An event
 * that lifts or replaces a freeze does not say what that freeze covered, so the freezes are followed from the start.
 */
export async function findCoveringEvents(
  database: Queryable,
  query: AuditQuery,
  scope: Scope,
): Promise<number[]> {
  const rows = await database.query<Row>(
    `select seq, type, name, project, environment
     from (select seq, type, body from ${VIEWS}.audit_decisions where type in ('${COVERING_TYPES.join("', '")}')) as event,
       json_to_record(body::json) as (name text, project text, environment text)
     order by seq`,
  );
  const covering = new Set<string | null>();
  const found: number[] = [];
  for (const { seq, type, name, project, environment } of rows) {
    // A recovery's start has no patterns, since it concerns every place.
    const covers =
      type !== 'FreezeLifted' &&
      touches(project ?? '*', query.project, scope.projects) &&
      touches(environment ?? '*', query.environment, scope.environments);
    const didCover = covering.delete(name);
    if (covers && type === 'FreezeSet') covering.add(name);
    if (covers || didCover) found.push(seq);
  }
  return found;
}
