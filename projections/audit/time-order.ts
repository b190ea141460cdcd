import sql, { raw, type Sql } from 'sql-template-tag';
import type { Queryable } from '../../src/database/database.js';
import { isoTime } from '../../src/domain/index.js';
import { allOf, anyOf, type Condition, run } from '../sql.js';
import { type FoldedEvent, view } from '../view.js';
import type { MisdatedRange } from './clock-history.js';
import { insertStepsSql, readClockHistory, stampOf, trueTimeSql } from './clock-steps.js';

/*
 * The log is nearly in order of time. Knowing the most that any event has been out of order, a period can be turned
 * into a range of the log that surely holds it, and a page of last year costs no more than a page of today.
 */

interface Bounds {
  readonly since?: string;
  readonly until?: string;
}

export function createTimeOrder(schema: string): string {
  return `
    create table ${schema}.time_order (
      latest_ms float8 not null,
      disorder_ms float8 not null,
      last_ms float8,
      last_shift_ms float8 not null
    );
    insert into ${schema}.time_order values (0, 0, null, 0);`;
}

export function writeTimeOrder(schema: string, events: readonly FoldedEvent[]): Sql {
  let [earliest, latest, disorder] = [Infinity, 0, 0];
  for (const { event } of events) {
    const at = Date.parse(event.at);
    // Deployments are listed by when their requests arrived.
    const arrivedAt = event.type === 'PublishRequested' ? Date.parse(event.data.arrivedAt) : at;
    earliest = Math.min(earliest, at, arrivedAt);
    latest = Math.max(latest, at, arrivedAt);
    disorder = Math.max(disorder, latest - Math.min(at, arrivedAt));
  }
  const [last] = events.slice(-1).map(stampOf);
  return sql`with steps as (${insertStepsSql(schema, events)})
    update ${raw(schema)}.time_order
    set disorder_ms = greatest(disorder_ms, latest_ms - ${earliest}, ${disorder}), latest_ms = greatest(latest_ms, ${latest}),
      last_ms = coalesce(${last?.at}, last_ms), last_shift_ms = coalesce(${last?.shift}, last_shift_ms)`;
}

/** The rows of a period: those that carry a time in it, and those that happened in it while the clock was wrong. */
export async function inPeriod(database: Queryable, column: string, bounds: Bounds): Promise<Condition> {
  const { since, until } = bounds;
  if (!since && !until) return undefined;
  const misdated = (await readClockHistory(database)).misdatedNear({
    since: since ? Date.parse(since) : -Infinity,
    until: until ? Date.parse(until) : Infinity,
  });
  const isWithin = (time: Sql): Sql =>
    allOf(!!since && sql`${time} >= ${since}`, !!until && sql`${time} < ${until}`);
  return allOf(
    anyOf(isWithin(raw(column)), misdated.length > 0 && isWithin(trueTimeSql(column, misdated))),
    seqBounds(bounds, misdated),
  );
}

/** As `inPeriod`, by true time alone, so that no row is in two periods. */
export async function byTrueTime(
  database: Queryable,
  column: string,
  { since, until }: Required<Bounds>,
): Promise<{ time: Sql; isInPeriod: Sql }> {
  const history = await readClockHistory(database);
  const misdated = history.misdatedNear({ since: Date.parse(since), until: Date.parse(until) });
  const time = misdated.length > 0 ? trueTimeSql(column, misdated) : raw(column);
  return {
    time,
    isInPeriod: sql`${time} >= ${since} and ${time} < ${until} and ${seqBounds({ since, until }, misdated)}`,
  };
}

/** The revision of a project's last event in an environment that truly came before `time`. */
export async function lastRevisionBefore(
  database: Queryable,
  project: string,
  time: number,
  misdated: readonly MisdatedRange[],
): Promise<number | undefined> {
  const until = isoTime(time);
  const [row] = await run<{ revision: number }>(
    database,
    sql`select revision from ${view('audit')}
      where project = ${project} and environment is not null
        and ${trueTimeSql('at', misdated)} < ${until} and ${seqBounds({ until }, misdated)}
      order by seq desc limit 1`,
  );
  return row?.revision;
}

/** Bounds on `seq` that leave out nothing from `since` until `until`. */
function seqBounds({ since, until }: Bounds, misdated: readonly MisdatedRange[]): Sql {
  const errorMs = misdated.reduce((sum, range) => sum + Math.abs(range.errorMs), 0);
  const margin = sql`(select disorder_ms + ${errorMs} from ${view('time_order')}) * interval '1 ms'`;
  const earlier = sql`select seq from ${view('audit_decisions')} where at < ${since}::timestamptz - ${margin} order by at desc limit 1`;
  const later = sql`select seq from ${view('audit_decisions')} where at >= ${until}::timestamptz + ${margin} order by at limit 1`;
  return allOf(
    !!since && sql`seq > coalesce((${earlier}), 0)`,
    !!until && sql`seq < coalesce((${later}), ${Number.MAX_SAFE_INTEGER}::bigint)`,
  );
}
