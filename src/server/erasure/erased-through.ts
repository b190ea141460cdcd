import type { Queryable } from '../../database/database.js';

/** Every erasure up to the event with this number is finished. Without the setting, all are finished once more. */
export async function readErasedThrough(database: Queryable): Promise<number> {
  const [row] = await database.query<{ value: string }>(
    `select value from shiplock.settings where name = 'erased_through'`,
  );
  return Number(row?.value ?? 0);
}

export async function saveErasedThrough(database: Queryable, id: number): Promise<void> {
  await database.query(
    `insert into shiplock.settings values ('erased_through', $1) on conflict (name) do update set value = excluded.value`,
    [String(id)],
  );
}
