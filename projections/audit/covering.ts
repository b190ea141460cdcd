import type { AuditQuery } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { patternsOverlap, scopeOverlaps } from '../../src/domain/index.js';
import { type ReadScope } from '../scope.js';
import { VIEWS } from '../view.js';

/** Events that belong to no project, and yet stop or allow its deploys. */
export const COVERING_TYPES = [
  'FreezeSet',
  'FreezeLifted',
  'RecoveryStarted',
  'RecoveryPauseExtended',
  'RecoveryPauseEnded',
];

interface CoveringEvent {
  readonly seq: number;
  readonly type: string;
  readonly name: string | null;
  /** A recovery's start has no patterns, since it concerns every place. */
  readonly project: string | null;
  readonly environment: string | null;
  readonly until: Date | null;
}

function readCoveringEvents(database: Queryable): Promise<CoveringEvent[]> {
  return database.query(
    `select seq, type, data.*
     from (select seq, type, body from ${VIEWS}.audit_decisions where type in ('${COVERING_TYPES.join("', '")}')) as event,
       json_to_record(body::json) as data (name text, project text, environment text, until timestamptz)
     order by seq`,
  );
}

/** The first event of a project. What was over by then never covered it. */
async function readFirstUse(database: Queryable, project = '*'): Promise<{ seq: number; at?: Date }> {
  if (project.includes('*')) return { seq: 0 };
  const [first] = await database.query<{ seq: number; at: Date }>(
    `select seq, at from ${VIEWS}.audit where project >= $1 and project <= $1 order by project, seq limit 1`,
    [project],
  );
  return first ?? { seq: Infinity };
}

const touches = (
  pattern: string | null,
  asked: string | undefined,
  scope: readonly string[] | null,
): boolean => patternsOverlap(pattern ?? '*', asked ?? '*') && scopeOverlaps(scope, pattern ?? '*');

/**
 * The numbers of the events of `COVERING_TYPES` that concern the place asked for, within the reader's scope. An event
 * that lifts or replaces a freeze does not say what that freeze covered, so the freezes are followed from the start.
 */
export async function findCoveringEvents(
  database: Queryable,
  query: AuditQuery,
  scope: ReadScope,
): Promise<number[]> {
  const firstUse = await readFirstUse(database, query.project);
  const found = new Set<number>();
  /** The event that set each freeze which covers the place. */
  const settings = new Map<string | null, number>();

  for (const { seq, type, name, project, environment, until } of await readCoveringEvents(database)) {
    const isEarlier = seq < firstUse.seq;
    const previous = settings.get(name);
    settings.delete(name);
    if (previous !== undefined && isEarlier) found.delete(previous);
    if (previous !== undefined && !isEarlier) found.add(seq);

    const covers =
      touches(project, query.project, scope.projects) &&
      touches(environment, query.environment, scope.environments);
    const wasOver = isEarlier && (type !== 'FreezeSet' || (until && firstUse.at && until <= firstUse.at));
    if (type === 'FreezeLifted' || !covers || wasOver) continue;
    found.add(seq);
    if (type === 'FreezeSet') settings.set(name, seq);
  }
  return [...found];
}
