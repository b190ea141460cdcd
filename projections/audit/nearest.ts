import sql, { join } from 'sql-template-tag';
import type { EventType } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { isoTime } from '../../src/domain/index.js';
import { type Asked, inScope, type ReadScope } from '../scope.js';
import { run } from '../sql.js';
import { view } from '../view.js';
import { readClockHistory, trueTimeSql } from './clock-steps.js';

export interface Vicinity extends Asked {
  readonly at: number;
  readonly withinMs: number;
}

/** The request ids of the events of one type that are nearest in time, the nearest first. */
export async function nearestRequestIds(
  database: Queryable,
  type: EventType,
  { at, withinMs, ...asked }: Vicinity,
  scope: ReadScope,
  limit: number,
): Promise<string[]> {
  const events = sql`${view('audit_decisions')} where ${inScope(asked, scope)} and type = ${type}`;
  const [from, middle, until] = [at - withinMs, at, at + withinMs].map(isoTime);
  const parts = [
    sql`(select request_id, at, seq from ${events} and at >= ${from} and at < ${middle} order by at desc limit ${limit})`,
    sql`(select request_id, at, seq from ${events} and at >= ${middle} and at <= ${until} order by at limit ${limit})`,
  ];
  const period = { since: at - withinMs, until: at + withinMs };
  const misdated = (await readClockHistory(database)).misdatedNear(period);
  if (misdated.length > 0) {
    const trueTime = trueTimeSql('at', misdated);
    const earliest = isoTime(Math.min(...misdated.map((range) => range.earliest)));
    const latest = isoTime(Math.max(...misdated.map((range) => range.latest)));
    parts.push(sql`(select request_id, ${trueTime}, seq from ${events}
      and at between ${earliest} and ${latest} and ${trueTime} between ${from} and ${until})`);
  }
  const rows = await run<{ request_id: string }>(
    database,
    sql`select request_id from (${join(parts, ' union all ')}) as near group by request_id, seq
     order by min(abs(extract(epoch from at - ${middle}::timestamptz))), seq limit ${limit}`,
  );
  return rows.map((row) => row.request_id);
}
