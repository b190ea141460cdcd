import sql, { join, raw, type Sql } from 'sql-template-tag';
import type { Queryable } from '../../src/database/database.js';
import { isoTime } from '../../src/domain/index.js';
import { type FoldedEvent, view, VIEWS } from '../view.js';
import { ClockHistory, type ClockStep, COMMIT_DELAY_MS, type MisdatedRange } from './clock-history.js';

/** Bounds a query's work where a clock is stepped all day long. Around older steps, the stored times stand. */
const MOST_STEPS = 1000;

export function createClockSteps(schema: string): string {
  return `
    create table ${schema}.clock_steps (
      seq bigint primary key,
      size_ms float8 not null,
      before_ms float8 not null,
      after_ms float8 not null,
      shift_ms float8 not null
    );`;
}

export interface Stamp {
  readonly at: number;
  readonly shift: number;
}

export function stampOf({ event }: FoldedEvent): Stamp {
  return { at: Date.parse(event.at), shift: event.clockShiftMs ?? 0 };
}

/** The events of a page that may follow a step: its first, and those at odds with the one before. */
function stepCandidates(events: readonly FoldedEvent[]): object[] {
  const candidates: object[] = [];
  let last: Stamp | undefined;
  for (const event of events) {
    const stamp = stampOf(event);
    if (stamp.shift !== last?.shift || stamp.at < last.at - COMMIT_DELAY_MS)
      candidates.push({ seq: event.seq, ...stamp, last_at: last?.at, last_shift: last?.shift });
    last = stamp;
  }
  return candidates;
}

/** Stores the steps in a page. In events that carry no shift, a step back shows only in their times. */
export function insertStepsSql(schema: string, events: readonly FoldedEvent[]): Sql {
  return sql`
    insert into ${raw(schema)}.clock_steps
    select seq, case when shift <> last.shift_ms then shift - last.shift_ms else at - last.at_ms end, last.at_ms, at, shift
    from json_to_recordset(${JSON.stringify(stepCandidates(events))}::text::json)
        as candidate (seq bigint, at float8, shift float8, last_at float8, last_shift float8),
      lateral (
        select coalesce(last_at, last_ms, at) as at_ms, coalesce(last_shift, last_shift_ms) as shift_ms
        from ${raw(schema)}.time_order
      ) as last
    where shift <> last.shift_ms or at < last.at_ms - ${COMMIT_DELAY_MS}`;
}

/** The steps in the log, and the one since its last event, which only the replicas' record shows. */
export async function readClockHistory(database: Queryable): Promise<ClockHistory> {
  const steps = await database.query<ClockStep>(
    `(select seq, size_ms as "sizeMs", before_ms as before, after_ms as after, shift_ms as "shiftMs"
      from ${VIEWS}.clock_steps order by seq desc limit ${MOST_STEPS})
     union all
     select seq + 1, shift_ms - last_shift_ms, last_ms, (extract(epoch from alive_at) * 1000)::float8, shift_ms
     from shiplock.uptime, ${VIEWS}.time_order, ${VIEWS}.checkpoint
     where shift_ms <> last_shift_ms and last_ms is not null
     order by seq`,
  );
  return new ClockHistory(steps);
}

/** `ClockHistory.trueTime` for the rows of a table with a `seq`. */
export function trueTimeSql(column: string, misdated: readonly MisdatedRange[]): Sql {
  const errors = misdated.map(
    ({ fromSeq, untilSeq, earliest, errorMs }) =>
      sql`case when seq >= ${fromSeq} and seq < ${untilSeq} and ${raw(column)} >= ${isoTime(earliest)}
         then ${errorMs}::float8 else 0 end`,
  );
  return sql`(${raw(column)} - (${join(errors, ' + ')}) * interval '1 ms')`;
}

/** Whether a row of the audit view came at or after a moment, even if the clock was set back in between. */
export function cameSince(time: Date, shiftMs: number): Sql {
  const at = time.toISOString();
  const rowShiftMs = sql`coalesce((
    select shift_ms from ${view('clock_steps')} as step where step.seq <= audit.seq order by step.seq desc limit 1), 0)`;
  return sql`(at >= ${at} or at - (${rowShiftMs} - ${shiftMs}) * interval '1 ms' >= ${at})`;
}
