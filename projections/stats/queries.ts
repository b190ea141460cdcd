import sql, { raw, type Sql } from 'sql-template-tag';
import type { Measure, Timing } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { byTrueTime } from '../audit/time-order.js';
import { type Asked, inScope, type ReadScope } from '../scope.js';
import { allOf, run } from '../sql.js';
import { view } from '../view.js';

/** The samples that a reader has asked for and may see. */
export interface Selection {
  readonly where: Sql;
  /** When a sample was truly taken, even if the clock was wrong. */
  readonly time: Sql;
}

export async function selectSamples(
  database: Queryable,
  asked: Asked,
  period: { readonly since: string; readonly until: string },
  scope: ReadScope,
): Promise<Selection> {
  const { time, isInPeriod } = await byTrueTime(database, 'at', period);
  return { time, where: allOf(inScope(asked, scope), isInPeriod) };
}

/** The names with the most deploys, the busiest first. */
export async function busiest(
  database: Queryable,
  { where }: Selection,
  column: 'project' | 'environment',
  limit: number,
): Promise<string[]> {
  const rows = await run<{ name: string }>(
    database,
    sql`select ${raw(column)} as name from ${view('samples')} where ${where} group by name
      order by count(*) filter (where measure in ('succeeded', 'failed')) desc, name limit ${limit}`,
  );
  return rows.map(({ name }) => name);
}

/** Groups samples by a column's value, or by the periods that begin at `starts`. */
export type Grouping =
  | { readonly column: 'project' | 'environment'; readonly names: readonly string[] }
  | { readonly starts: readonly string[] };

export interface Summary extends Timing {
  /** A name or a start of the grouping, or null for all samples together. */
  readonly group: string | null;
  readonly measure: Measure;
}

/**
 * As precise as durations are shown. Percentiles then come from counts of equal values, which takes a third of the
 * time that sorting every sample does.
 */
const ROUNDED_MS = raw(`case when ms < 1000 then ms when ms < 60000 then (ms + 50) / 100 * 100
  when ms < 3600000 then (ms + 500) / 1000 * 1000 else (ms + 30000) / 60000 * 60000 end`);

export function summarize(
  database: Queryable,
  { where, time }: Selection,
  grouping: Grouping,
): Promise<Summary[]> {
  const [key, name] =
    'starts' in grouping
      ? [
          sql`width_bucket(${time}, ${grouping.starts}::timestamptz[])`,
          sql`(${grouping.starts}::text[])[key]`,
        ]
      : [
          sql`case when ${raw(grouping.column)} = any(${grouping.names}::text[]) then ${raw(grouping.column)} end`,
          sql`key`,
        ];
  return run<Summary>(
    database,
    sql`with histogram as materialized (
        select ${key} as key, measure, ${ROUNDED_MS} as rounded, count(*) as size, sum(ms::float8) as total
        from ${view('samples')} where ${where} group by 1, 2, 3
      ), ranked as (
        select *, sum(size) over (partition by key, measure order by rounded) as rank,
          sum(size) over (partition by key, measure) as count
        from (
          select * from histogram where key is not null
          union all select null, measure, rounded, size, total from histogram
        ) as groups
      )
      select ${name} as "group", measure, count::int, coalesce(sum(total), 0) as "totalMs",
        (min(rounded) filter (where 2 * rank >= count) + min(rounded) filter (where 2 * rank > count)) / 2 as "medianMs",
        min(rounded) filter (where 100 * rank >= 95 * count) as "p95Ms"
      from ranked group by key, measure, count`,
  );
}
