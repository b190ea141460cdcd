import { closeSync, openSync, readSync } from 'node:fs';
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from 'yaml';
import type { z } from 'zod';

const MAX_BYTES = 1024 * 1024;

/** A mistake in a file. Its message is one line: `FILE:LINE: cause`. */
export class YamlError extends Error {
  override readonly name = 'YamlError';
}

/** Reads a YAML or JSON file against a schema. It throws a `YamlError` for the first mistake. */
export function readYaml<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> {
  let bytes: Buffer;
  try {
    bytes = readStart(file, MAX_BYTES + 1);
  } catch (error) {
    throw new YamlError(`${file}: cannot be read (${(error as Error).message}).`);
  }
  if (bytes.length > MAX_BYTES) throw new YamlError(`${file}: is larger than 1 MB.`);
  return parseYaml(new TextDecoder().decode(bytes), file, schema);
}

/** A pipe or a device has no size to check beforehand, and may have no end. */
function readStart(file: string, most: number): Buffer {
  const buffer = Buffer.alloc(most);
  const descriptor = openSync(file, 'r');
  try {
    let length = 0;
    for (let count; (count = readSync(descriptor, buffer, length, most - length, null)) > 0;) length += count;
    return buffer.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

/** As `readYaml`, for text. `file` names it in errors. An empty text is an empty map. */
export function parseYaml<Schema extends z.ZodType>(
  text: string,
  file: string,
  schema: Schema,
): z.output<Schema> {
  const lineCounter = new LineCounter();
  const mistake = (offset: number, cause: string): YamlError =>
    new YamlError(`${file}:${Math.max(lineCounter.linePos(offset).line, 1)}: ${cause.replace(/\.?$/, '.')}`);
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, stringKeys: true });
  const [fault] = [...document.errors, ...document.warnings];
  if (fault?.code === 'MULTIPLE_DOCS') throw mistake(fault.pos[0], 'The file may hold only one document');
  if (fault) throw mistake(fault.pos[0], `${fault.message}${quotingHint(text[fault.pos[0]])}`);

  visit(document, {
    Alias(_key, alias) {
      if (!alias.resolve(document))
        throw mistake(
          alias.range![0],
          `There is no anchor named ${printable(alias.source)}${quotingHint('*')}`,
        );
    },
  });

  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (error) {
    throw new YamlError(`${file}: ${(error as Error).message}.`);
  }
  const parsed = schema.safeParse(value, { error: plainMessage });
  if (parsed.success) return parsed.data;

  const { issues } = parsed.error;
  // A misspelt field is also a missing one, and the spelling is the cause.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]!;
  const [path, cause] =
    issue.code === 'unrecognized_keys'
      ? [[...issue.path, issue.keys[0]!], 'is not a known field']
      : [issue.path, (issue.code === 'invalid_key' ? issue.issues[0]! : issue).message];
  throw mistake(offsetOf(document, path), `${describePath(path)} ${cause}`);
}

function quotingHint(character: string | undefined): string {
  return character === '*' ? '. Put text that starts with * in quotes' : '';
}

const KINDS: Record<string, string> = {
  string: 'text; put it in quotes',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map of fields',
  record: 'a map',
};

/** For the issues to which a schema gives no message of its own. */
function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'custom' && issue.input === undefined) return 'is required';
  if (issue.input === null) return 'has no value';
  if (issue.code === 'invalid_type') return `must be ${KINDS[issue.expected] ?? issue.expected}`;
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.join(', ')}`;
  return undefined;
}

function describePath(path: readonly PropertyKey[]): string {
  const steps = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));
  return printable(steps.join('').replace(/^\./, '')) || 'The file';
}

/** A key can hold a line break or a terminal's control codes. */
function printable(text: string): string {
  return JSON.stringify(text.slice(0, 200)).slice(1, -1);
}

/** Where the path leads, or where the nearest part of it that exists begins. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    const start: unknown = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}
