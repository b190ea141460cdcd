import type { EventType } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { isoTime } from '../../src/domain/index.js';
import { Conditions, type Scope } from '../conditions.js';
import { VIEWS } from '../view.js';
import { readClockHistory, trueTimeSql } from './clock-steps.js';

export interface Vicinity {
  readonly project?: string;
  readonly environment?: string;
  readonly at: number;
  readonly withinMs: number;
}

/** The request ids of the events of one type that are nearest in time, the nearest first. */
export async function nearestRequestIds(
  database: Queryable,
  type: EventType,
  { at, withinMs, ...place }: Vicinity,
  scope: Scope,
  limit: number,
): Promise<string[]> {
  const where = new Conditions().place(place, scope).compare('type =', type);
  const [from, middle, until] = [at - withinMs, at, at + withinMs].map((time) =>
    where.parameter(isoTime(time)),
  );
  const side = (span: string, order: string): string =>
    `(select request_id, at, seq from ${VIEWS}.audit where ${where.toString()} and ${span}
      order by at ${order} limit ${where.parameter(limit)})`;
  const parts = [
    side(`at >= ${from} and at < ${middle}`, 'desc'),
    side(`at >= ${middle} and at <= ${until}`, 'asc'),
  ];
  const period = { since: at - withinMs, until: at + withinMs };
  const misdated = (await readClockHistory(database)).misdatedNear(period);
  if (misdated.length > 0) {
    const trueTime = trueTimeSql(where, 'at', misdated);
    const earliest = where.parameter(isoTime(Math.min(...misdated.map((range) => range.earliest))));
    const latest = where.parameter(isoTime(Math.max(...misdated.map((range) => range.latest))));
    parts.push(`(select request_id, ${trueTime}, seq from ${VIEWS}.audit where ${where.toString()}
      and at between ${earliest} and ${latest} and ${trueTime} between ${from} and ${until})`);
  }
  const rows = await database.query<{ request_id: string }>(
    `select request_id from (${parts.join(' union all ')}) as near group by request_id, seq
     order by min(abs(extract(epoch from at - ${middle}))), seq limit ${where.parameter(limit)}`,
    where.values,
  );
  return rows.map((row) => row.request_id);
}
