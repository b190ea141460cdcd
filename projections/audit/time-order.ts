import { msOf } from '../../src/domain/index.js';
import type { Statement } from '../columns.js';
import type { Conditions } from '../conditions.js';
import { type FoldedEvent, VIEWS } from '../view.js';

/*
 * The log is nearly in order of time. Knowing the most that any event has been out of order, a period can be turned
 * into a range of the log that surely holds it, and a page of last year costs no more than a page of today.
 */

export function createTimeOrder(schema: string): string {
  return `
    create table ${schema}.time_order (latest_ms float8 not null, disorder_ms float8 not null);
    insert into ${schema}.time_order values (0, 0);`;
}

export function writeTimeOrder(schema: string, events: readonly FoldedEvent[]): Statement {
  let [earliest, latest, disorder] = [Infinity, 0, 0];
  for (const { event } of events) {
    const at = msOf(event.at);
    // Deployments are listed by when their requests arrived.
    const arrivedAt = event.type === 'PublishRequested' ? msOf(event.data.arrivedAt) : at;
    earliest = Math.min(earliest, at, arrivedAt);
    latest = Math.max(latest, at, arrivedAt);
    disorder = Math.max(disorder, latest - Math.min(at, arrivedAt));
  }
  return {
    sql: `update ${schema}.time_order
      set disorder_ms = greatest(disorder_ms, latest_ms - $1, $3), latest_ms = greatest(latest_ms, $2)`,
    values: [earliest, latest, disorder],
  };
}

/** Adds bounds on `seq` that leave out nothing from `since` until `until`. */
export function narrowToPeriod(
  where: Conditions,
  { since, until }: { since?: string; until?: string },
): void {
  const margin = `(select disorder_ms from ${VIEWS}.time_order) * interval '1 ms'`;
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
