import type { AuditItem } from '../contract/index.js';
import { listLocks } from './locks.js';
import { attributionOf, who } from './who.js';

const CSV_FIELDS = [
  'id',
  'at',
  'type',
  'project',
  'environment',
  'revision',
  'principal',
  'actor',
  'requestId',
  'deploymentId',
] as const;

export const CSV_HEADING = [...CSV_FIELDS, 'data', 'who'];

/** For `csv-stringify`, so that no cell becomes a formula, even in a spreadsheet that splits at semicolons. */
export const CSV_OPTIONS = { escape_formulas: true, quoted_match: ';' };

/** `data` is the event's data as JSON. A spreadsheet may skip spaces before a formula, so there are none. */
export function csvCells(event: AuditItem, data: string, inert = (text: string): string => text): string[] {
  const cells = CSV_FIELDS.map((field) => inert(String(event[field] ?? '').trimStart()));
  return [...cells, data, inert(who(attributionOf(event)))];
}

const TELLING_FIELDS = [
  'name',
  'project',
  'environment',
  'role',
  'slug',
  'version',
  'code',
  'lock',
  'fence',
  'holder',
  'outcome',
  'reason',
  'detail',
  'note',
  'override',
  'supersededBy',
  'progress',
  'url',
  'error',
];

/** The parts of an event's data that are worth a place in a list. */
export function tellingFacts({ type, data }: AuditItem): [name: string, value: string][] {
  const { blockedBy, freeze, outdated } = type === 'PublishRejected' ? data : {};
  const fields = new Map<string, unknown>(Object.entries(data));
  const facts = [
    ...TELLING_FIELDS.map((field) => [field, fields.get(field)]),
    ['sequence', outdated && `${outdated.sequence} against ${outdated.newerSequence}`],
    ['counter', outdated?.counter],
    ['cause', outdated?.cause ?? fields.get('cause')],
    ['blockedBy', blockedBy?.deploymentId],
    ['freeze', freeze?.name],
    ['locks', 'locks' in data && data.locks ? listLocks(data.locks) : undefined],
  ] as [string, string | number | null | undefined][];
  return facts.flatMap(([name, value]) =>
    value === undefined || value === null ? [] : [[name, String(value)]],
  );
}
