import sql, { join, raw, type Sql } from 'sql-template-tag';
import type { Queryable } from '../src/database/database.js';
import type { Position } from '../src/store/event-store.js';
import { allOf, run } from './sql.js';
import { type View, view } from './view.js';

const CHUNK_ROWS = 10_000;

type Row = Record<string, unknown>;

/** A row of the views in use, and the row with its key in the fresh ones. Null where there is none. */
export interface RowPair {
  readonly kept: Row | null;
  readonly rebuilt: Row | null;
}

/**
 * Compares one view in use with its fresh twin in `scratch` while replicas go on writing, with no lock and no long
 * transaction. Each statement sees a chunk of rows and their checkpoint at one instant. Rows that differ may only be
 * newer, so the twin is folded to exactly that checkpoint and they are paired with its rows again.
 */
export async function* suspectRows(
  database: Queryable,
  { table, key }: View,
  scratch: string,
  foldTo: (position: Position) => Promise<void>,
): AsyncGenerator<RowPair[]> {
  const columns = raw(key.join(', '));
  const [keptTable, freshTable] = [view(table), raw(`${scratch}.${table}`)];
  const keyJson = raw(`json_build_object(${key.map((name) => `'${name}', ${name}`).join(', ')})`);
  const wantedKey = key.map(
    (name) => sql`(json_populate_record(null::${freshTable}, wanted.key)).${raw(name)}`,
  );
  const keyOf = (row: Row): Sql => join(key.map((name) => row[name]));

  let last: Row | undefined;
  do {
    const lower: Sql = allOf(last && sql`(${columns}) > (${keyOf(last)})`);
    [last] = await run<Row>(
      database,
      sql`select ${columns} from ${freshTable} where ${lower} order by ${columns} offset ${CHUNK_ROWS - 1} limit 1`,
    );
    const range = allOf(lower, last && sql`(${columns}) <= (${keyOf(last)})`);
    const rowsOf = (source: Sql): Sql =>
      sql`(select *, row_number() over (partition by ${columns}) as copy from ${source} where ${range})`;
    const [{ position, suspects }] = (await run(
      database,
      sql`select (select position::text from ${view('checkpoint')}) as position,
         coalesce(json_agg(json_build_object('key', ${keyJson}, 'copy', copy, 'kept', to_json(kept))), '[]') as suspects
       from ${rowsOf(keptTable)} as kept full join ${rowsOf(freshTable)} as fresh using (${columns}, copy)
       where kept is distinct from fresh`,
    )) as [{ position: string; suspects: { key: Row; copy: number; kept: Row | null }[] }];
    await foldTo(BigInt(position));

    const twins = await run<{ rebuilt: Row | null }>(
      database,
      sql`select (select to_json(fresh) from ${freshTable} as fresh where (${columns}) = (${join(wantedKey)})) as rebuilt
       from json_array_elements(${JSON.stringify(suspects.map((suspect) => suspect.key))}::text::json)
         with ordinality as wanted (key, rank) order by rank`,
    );
    yield suspects.map(({ kept, copy }, index) => ({
      kept: readable(kept),
      rebuilt: copy === 1 ? readable(twins[index]?.rebuilt ?? null) : null,
    }));
  } while (last);
}

/** The order of a body's keys depends on where pages happened to end, so bodies are compared as values. */
function readable(row: Row | null): Row | null {
  if (!row) return null;
  const { copy, body, ...columns } = row;
  try {
    return { ...columns, body: JSON.parse(String(body)) as unknown };
  } catch {
    return { ...columns, body };
  }
}
