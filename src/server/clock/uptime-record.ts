import type { Queryable } from '../../database/database.js';
import type { UptimeRecord } from '../../runtime/clock-sync.js';

const inMs = (time: string): string => `floor(extract(epoch from ${time}) * 1000)::float8`;

/** The database's time, and the record if there is one. */
export async function readUptime(database: Queryable): Promise<{ now: number; record?: UptimeRecord }> {
  const [row] = await database.query<UptimeRecord & { now: number }>(
    `select ${inMs('clock_timestamp()')} as now, ${inMs('alive_at')} as "aliveAt", ${inMs('resumed_at')} as "resumedAt",
       shift_ms as "shiftMs", machine_offset as "machineOffset"
     from (select) as always left join shiplock.uptime on true`,
  );
  const { now, ...record } = row!;
  return { now, record: record.aliveAt === null ? undefined : record };
}

/** Stores `next` unless another replica has changed the shift since it was read. Gives the record that then holds. */
export async function writeUptime(
  database: Queryable,
  next: UptimeRecord,
  expectedShiftMs: number | undefined,
): Promise<UptimeRecord | undefined> {
  const later = (column: string): string =>
    `greatest(excluded.${column}, case when record.shift_ms = excluded.shift_ms then record.${column} end)`;
  // Losing the last syncs in a crash only makes the outage look longer, so they need not wait for the disk.
  const [row] = await database.query<{ resumedAt: number }>(
    `insert into shiplock.uptime as record (alive_at, resumed_at, shift_ms, machine_offset)
     values (to_timestamp($1::float8 / 1000), to_timestamp($2::float8 / 1000), $3, $4)
     on conflict (singleton) do update set
       alive_at = ${later('alive_at')}, resumed_at = ${later('resumed_at')},
       shift_ms = excluded.shift_ms, machine_offset = excluded.machine_offset
     where record.shift_ms = $5
     returning ${inMs('resumed_at')} as "resumedAt", set_config('synchronous_commit', 'off', true)`,
    [next.aliveAt, next.resumedAt, next.shiftMs, next.machineOffset, expectedShiftMs ?? null],
  );
  return row && { ...next, resumedAt: row.resumedAt };
}
