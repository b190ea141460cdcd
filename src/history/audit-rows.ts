import type { AuditItem, Outdated } from '../contract/index.js';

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

export const CSV_HEADING = [...CSV_FIELDS, 'data'];

/** For `csv-stringify`, so that no cell becomes a formula, even in a spreadsheet that splits at semicolons. */
export const CSV_OPTIONS = { escape_formulas: true, quoted_match: ';' };

/** Every cell but the last, `data`. A spreadsheet may skip spaces before a formula, so there are none. */
export function csvCells(event: AuditItem): string[] {
  return CSV_FIELDS.map((field) => String(event[field] ?? '').trimStart());
}

const TELLING_FIELDS = [
  'name',
  'project',
  'environment',
  'role',
  'slug',
  'version',
  'code',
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
export function tellingFacts({ data }: AuditItem): [name: string, value: string][] {
  const blocker = (data.blockedBy as { deploymentId: string } | undefined)?.deploymentId;
  const freeze = (data.freeze as { name: string } | undefined)?.name;
  const outdated = data.outdated as Outdated | undefined;
  const facts = [
    ...TELLING_FIELDS.map((field) => [field, data[field]]),
    ['sequence', outdated && `${outdated.sequence} against ${outdated.newerSequence}`],
    ['counter', outdated?.counter],
    ['cause', outdated?.cause ?? data.cause],
    ['blockedBy', blocker],
    ['freeze', freeze],
  ] as [string, string | number | null | undefined][];
  return facts.flatMap(([name, value]) =>
    value === undefined || value === null ? [] : [[name, String(value)]],
  );
}
