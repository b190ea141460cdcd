import type { Queryable } from '../src/database/database.js';
import type { Position } from '../src/store/event-store.js';
import { type View, VIEWS } from './view.js';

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
  const columns = key.join(', ');
  const asKey = (json: string): string =>
    `(${key.map((name) => `(json_populate_record(null::${scratch}.${table}, ${json})).${name}`).join(', ')})`;
  const keyJson = `json_build_object(${key.map((name) => `'${name}', ${name}`).join(', ')})`;
  const rowsOf = (schema: string, range: string): string =>
    `(select *, row_number() over (partition by ${columns}) as copy from ${schema}.${table} where ${range})`;

  for (let after: Row | undefined, isLast = false; !isLast;) {
    const lower = after ? `(${columns}) > (${key.map((_, index) => `$${index + 1}`).join(', ')})` : 'true';
    const lowerValues = after ? key.map((name) => after?.[name]) : [];
    const [last] = await database.query(
      `select ${columns} from ${scratch}.${table} where ${lower} order by ${columns} offset ${CHUNK_ROWS - 1} limit 1`,
      lowerValues,
    );
    const upper = `(${columns}) <= (${key.map((_, index) => `$${lowerValues.length + index + 1}`).join(', ')})`;
    const range = last ? `${lower} and ${upper}` : lower;
    const [{ position, suspects }] = (await database.query(
      `select (select position::text from ${VIEWS}.checkpoint) as position,
         coalesce(json_agg(json_build_object('key', ${keyJson}, 'copy', copy, 'kept', to_json(kept))), '[]') as suspects
       from ${rowsOf(VIEWS, range)} as kept full join ${rowsOf(scratch, range)} as fresh using (${columns}, copy)
       where kept is distinct from fresh`,
      [...lowerValues, ...(last ? key.map((name) => last[name]) : [])],
    )) as [{ position: string; suspects: { key: Row; copy: number; kept: Row | null }[] }];
    await foldTo(BigInt(position));

    const twins = await database.query<{ rebuilt: Row | null }>(
      `select (select to_json(fresh) from ${scratch}.${table} as fresh where (${columns}) = ${asKey('wanted.key')}) as rebuilt
       from json_array_elements($1::text::json) with ordinality as wanted (key, place) order by place`,
      [JSON.stringify(suspects.map((suspect) => suspect.key))],
    );
    yield suspects.map(({ kept, copy }, index) => ({
      kept: readable(kept),
      rebuilt: copy === 1 ? readable(twins[index]?.rebuilt ?? null) : null,
    }));
    after = last;
    isLast = !last;
  }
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
