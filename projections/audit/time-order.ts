import type { Queryable } from '../../src/database/database.js';
import { isoTime } from '../../src/domain/index.js';
import type { Statement } from '../columns.js';
import { Conditions } from '../conditions.js';
import { type FoldedEvent, VIEWS } from '../view.js';
import type { MisdatedRange } from './clock-history.js';
import { insertStepsSql, readClockHistory, stampOf, stepCandidates, trueTimeSql } from './clock-steps.js';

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

export function writeTimeOrder(schema: string, events: readonly FoldedEvent[]): Statement {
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
  return {
    sql: `with steps as (${insertStepsSql(schema, '$4')})
      update ${schema}.time_order
      set disorder_ms = greatest(disorder_ms, latest_ms - $1, $3), latest_ms = greatest(latest_ms, $2),
        last_ms = coalesce($5, last_ms), last_shift_ms = coalesce($6, last_shift_ms)`,
    values: [earliest, latest, disorder, JSON.stringify(stepCandidates(events)), last?.at, last?.shift],
  };
}

/** Keeps the rows of a period: those that carry a time in it, and those that happened in it while the clock was wrong. */
export async function restrictToPeriod(
  database: Queryable,
  where: Conditions,
  column: string,
  bounds: Bounds,
): Promise<void> {
  const { since, until } = bounds;
  if (!since && !until) return;
  const misdated = (await readClockHistory(database)).misdatedNear({
    since: since ? Date.parse(since) : -Infinity,
    until: until ? Date.parse(until) : Infinity,
  });
  const times = misdated.length > 0 ? [column, trueTimeSql(where, column, misdated)] : [column];
  const tests = [since && `>= ${where.parameter(since)}`, until && `< ${where.parameter(until)}`];
  const isWithin = (time: string): string =>
    tests.flatMap((test) => (test ? `${time} ${test}` : [])).join(' and ');
  where.add(`(${times.map(isWithin).join(' or ')})`);
  narrowToPeriod(where, bounds, misdated);
}

/** The revision of a project's last event in an environment that truly came before `time`. */
export async function lastRevisionBefore(
  database: Queryable,
  project: string,
  time: number,
  misdated: readonly MisdatedRange[],
): Promise<number | undefined> {
  const until = isoTime(time);
  const where = new Conditions().compare('project =', project).add('environment is not null');
  where.compare(`${trueTimeSql(where, 'at', misdated)} <`, until);
  narrowToPeriod(where, { until }, misdated);
  const [row] = await database.query<{ revision: number }>(
    `select revision from ${VIEWS}.audit where ${where.toString()} order by seq desc limit 1`,
    where.values,
  );
  return row?.revision;
}

/** Adds bounds on `seq` that leave out nothing from `since` until `until`. */
function narrowToPeriod(
  where: Conditions,
  { since, until }: Bounds,
  misdated: readonly MisdatedRange[],
): void {
  const errorMs = where.parameter(misdated.reduce((sum, range) => sum + Math.abs(range.errorMs), 0));
  const margin = `(select disorder_ms + ${errorMs} from ${VIEWS}.time_order) * interval '1 ms'`;
  const nearest = (test: string, order: string): string =>
    `(select seq from ${VIEWS}.audit where at ${test} order by at ${order} limit 1)`;
  if (since)
    where.add(
      `seq > coalesce(${nearest(`< ${where.parameter(since)}::timestamptz - ${margin}`, 'desc')}, 0)`,
    );
  if (until)
    where.add(
      `seq < coalesce(${nearest(`>= ${where.parameter(until)}::timestamptz + ${margin}`, 'asc')}, ${Number.MAX_SAFE_INTEGER})`,
    );
}
