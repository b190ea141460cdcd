import { REHEARSAL_PREFIX } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { VIEWS } from '../view.js';

/** The ids of the claims that wait for an orchestrator, oldest first, without those of rehearsals. */
export async function claimsToDispatch(database: Queryable): Promise<string[]> {
  const rows = await database.query<{ id: string }>(
    `select id from ${VIEWS}.deployments where status = 'claimed' and not starts_with(project, $1) order by seq`,
    [REHEARSAL_PREFIX],
  );
  return rows.map((row) => row.id);
}

export interface Unfinished {
  readonly queued: number;
  readonly claimed: number;
  readonly running: number;
  readonly longestQueue: number;
}

export async function countUnfinished(database: Queryable): Promise<Unfinished> {
  const [counts] = await database.query<Unfinished>(
    `select
       coalesce(sum(size) filter (where status = 'queued'), 0)::int as queued,
       coalesce(sum(size) filter (where status = 'claimed'), 0)::int as claimed,
       coalesce(sum(size) filter (where status = 'running'), 0)::int as running,
       coalesce(max(size) filter (where status = 'queued'), 0)::int as "longestQueue"
     from (
       select status, count(*) as size from ${VIEWS}.deployments
       where status in ('queued', 'claimed', 'running') group by status, project, environment
     ) as places`,
  );
  return counts as Unfinished;
}
