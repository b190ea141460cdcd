import { quoted } from '../../wording/index.js';
import { InputError, parseJson } from '../input-error.js';
import { checkRowCount } from '../input-limits.js';
import type { Row, Table } from './table.js';

type JsonObject = Record<string, unknown>;

/** An object with a list under one of these keys is a page of rows, whatever else it has. */
const LIST_KEYS = ['workflow_runs', 'deployments', 'deploys'];
/** Of fields, and of the objects around a list. */
const DEEPEST = 4;

const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/**
 * Reads JSON values that follow one another, as JSON Lines, `jq` and paginated answers give them. Each is a row, a
 * list of rows, or an object around such a list. A nested field becomes a column with a name such as `user.name`.
 * @param isTime Whether a key holds a row's time, which tells a row from an object around a list.
 */
export function readJsonRows(body: string, firstLine: number, isTime: (key: string) => boolean): Table {
  const columns = new Map<string, number>();
  const rows: Row[] = [];

  function flatten(object: JsonObject, cells: Row['cells'][number][], prefix = '', depth = 1): void {
    for (const [key, value] of Object.entries(object)) {
      const name = prefix + key;
      if (isObject(value)) {
        if (depth < DEEPEST) flatten(value, cells, `${name}.`, depth + 1);
        continue;
      }
      const column = columns.get(name) ?? columns.size;
      columns.set(name, column);
      cells[column] = Array.isArray(value)
        ? value
        : String((value as string | number | boolean | null) ?? '');
    }
  }

  function add(item: unknown, where: Row['where']): void {
    if (!isObject(item)) throw new InputError('A row must be a JSON object.', where);
    const cells: Row['cells'][number][] = [];
    flatten(item, cells);
    checkRowCount(rows.push({ where, cells }));
  }

  for (const { text, line } of splitValues(body, firstLine)) {
    const value = parseJson(text, line);
    const list = isObject(value) ? (pageOf(value) ?? onlyListIn(value, isTime, line)) : value;
    if (!Array.isArray(list)) add(value, line);
    // `gh api --paginate --slurp` gives a list of pages.
    else
      for (const item of list.flatMap((each: unknown) => pageOf(each) ?? each))
        add(item, `Item ${rows.length + 1}`);
  }
  return { columns: [...columns.keys()], rows, hasFixedWidth: false };
}

function pageOf(value: unknown): unknown[] | undefined {
  return isObject(value) ? LIST_KEYS.map((key) => value[key]).find(Array.isArray) : undefined;
}

function onlyListIn(
  object: JsonObject,
  isTime: (key: string) => boolean,
  line: number,
): unknown[] | undefined {
  if (Object.keys(object).some(isTime)) return undefined;
  const listsIn = (value: unknown, path: string, depth: number): [string, unknown[]][] => {
    if (Array.isArray(value)) return isObject(value[0]) ? [[path, value]] : [];
    if (!isObject(value) || depth > DEEPEST) return [];
    return Object.entries(value).flatMap(([key, inner]) => listsIn(inner, `${path}.${key}`, depth + 1));
  };
  const [first, second] = listsIn(object, '', 0);
  if (!first || !second) return first?.[1];
  throw new InputError(
    `The object holds several lists, such as ${quoted(first[0])} and ${quoted(second[0])}. ` +
      'Keep only the list of deploys, for example with jq.',
    line,
  );
}

/** Cuts where the outermost bracket closes. `JSON.parse` judges each piece, and whatever is left over. */
function* splitValues(body: string, firstLine: number): Generator<{ text: string; line: number }> {
  let line = firstLine;
  let start: { index: number; line: number } | undefined;
  let depth = 0;
  let isInString = false;
  for (let index = 0; index < body.length; index++) {
    const character = body.charAt(index);
    if (character === '\n') line++;
    if (!start && !character.trim()) continue;
    start ??= { index, line };
    if (character === '"') isInString = !isInString;
    else if (isInString) index += character === '\\' ? 1 : 0;
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) {
      yield { text: body.slice(start.index, index + 1), line: start.line };
      start = undefined;
    }
  }
  if (start) yield { text: body.slice(start.index), line: start.line };
}
