import type { ApprovalNeed, AuditItem } from '../contract/index.js';
import { listLocks } from './locks.js';
import { approvalsFrom, describeRules } from './policies.js';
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
  'onlyFor',
  'project',
  'environment',
  'role',
  'slug',
  'version',
  'code',
  'action',
  'person',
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

const describeNeed = ({ count, from, policy }: ApprovalNeed): string =>
  `${approvalsFrom(count, from)} (policy ${policy})`;

/** The parts of an event's data that are worth a place in a list. */
export function keyFacts({ type, data }: AuditItem): [name: string, value: string][] {
  const { blockedBy, freeze, outdated } = type === 'PublishRejected' ? data : {};
  const fields = new Map<string, unknown>(Object.entries(data));
  const denial = 'denial' in data ? data.denial : undefined;
  const facts = [
    ...TELLING_FIELDS.map((field) => [field, fields.get(field)]),
    ['sequence', outdated && `${outdated.sequence} against ${outdated.newerSequence}`],
    ['counter', outdated?.counter],
    ['cause', outdated?.cause ?? fields.get('cause')],
    ['blockedBy', blockedBy?.deploymentId],
    ['freeze', freeze?.name],
    ['from', type === 'PublishRequested' ? data.from : undefined],
    ['policy', denial?.policy],
    ['rule', denial?.rule],
    // A cancellation's reason has these words already.
    ['detail', type === 'DeploymentCancelled' ? undefined : denial?.detail],
    ['needs', type === 'ApprovalRequested' ? data.needs.map(describeNeed).join(' and ') : undefined],
    [
      'passed',
      type === 'PolicyOverridden'
        ? data.passed.map(({ policy, rule }) => `${policy} (${rule})`).join(', ')
        : undefined,
    ],
    [
      'rules',
      type === 'PolicySet'
        ? describeRules(data)
            .map(([, text]) => text)
            .join('; ')
        : undefined,
    ],
    ['policies', 'policies' in data ? data.policies?.map(({ name }) => name).join(', ') : undefined],
    ['locks', 'locks' in data && data.locks ? listLocks(data.locks) : undefined],
  ] as [string, string | number | null | undefined][];
  return facts.flatMap(([name, value]) =>
    value === undefined || value === null ? [] : [[name, String(value)]],
  );
}
