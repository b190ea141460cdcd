import type { Queryable } from '../../src/database/database.js';
import type { EnvironmentState } from '../../src/domain/index.js';
import { Conditions, type Scope } from '../conditions.js';
import { readWhole, wholeSql } from '../environments/stored.js';
import { VIEWS } from '../view.js';

/** A project's environments as they were at the start of a stretch that the views have reached. */
export async function environmentsAtStretch(
  database: Queryable,
  place: { project: string; environment?: string },
  scope: Scope,
  stretch: number,
): Promise<EnvironmentState[]> {
  if (stretch === 0) return [];
  const where = new Conditions().place(place, scope);
  // An environment is as its next milestone found it; with none to come, it has not changed since.
  const rows = await database.query<{ body: string }>(
    `select coalesce((
       select ${wholeSql(VIEWS, 'milestones').body} from ${VIEWS}.milestones
       where project = now.project and environment = now.environment and stretch >= ${where.parameter(stretch)}
       order by stretch limit 1
     ), ${wholeSql(VIEWS, 'now').body}) as body
     from ${VIEWS}.environments as now where ${where.toString()} order by environment`,
    where.values,
  );
  return rows.map(readWhole);
}
