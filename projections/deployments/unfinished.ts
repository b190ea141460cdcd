import { REHEARSAL_PREFIX } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { VIEWS } from '../view.js';

/** The ids of the claims that wait for an orchestrator, oldest first, without those of rehearsals and of the projects `except`. */
export async function claimsToDispatch(database: Queryable, except: readonly string[]): Promise<string[]> {
  const rows = await database.query<{ id: string }>(
    `select id from ${VIEWS}.deployments where status = 'claimed' and not starts_with(project, $1)
     and project <> all($2::text[]) order by seq`,
    [REHEARSAL_PREFIX, except],
  );
  return rows.map((row) => row.id);
}

export async function isOrchestratorAtWork(database: Queryable): Promise<boolean> {
  const sql = `select from ${VIEWS}.deployments where status = 'running' and run_by = 'orchestrator' limit 1`;
  return (await database.query(sql)).length > 0;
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
     ) as sizes`,
  );
  return counts as Unfinished;
}
