import sql, { raw, type Sql } from 'sql-template-tag';
import {
  type AuditItem,
  LIMITS,
  type Measure,
  type Page,
  type SamplesQuery,
} from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { type DeploymentState, isoTime } from '../../src/domain/index.js';
import { auditItems } from '../audit/items.js';
import { DEFAULT_PAGE_SIZE, selectWithinBytes, type Shape, toPage } from '../select.js';
import { allOf, oneOf } from '../sql.js';
import { view } from '../view.js';
import type { Selection } from './queries.js';

interface ListedRow {
  readonly seq: number;
  readonly measure: Measure;
  readonly time: number;
  readonly ms: number | null;
  readonly project: string;
  readonly environment: string;
  readonly body: string;
}

export interface ListedSample extends Omit<ListedRow, 'time' | 'body'> {
  readonly at: string;
  readonly deployment: DeploymentState | null;
}

/** About the most that the event of a rejection takes. */
const REJECTION_BYTES = 4000;

const ofDeployment = (value: string): Sql =>
  sql`(select ${raw(value)} from ${view('deployments')} where id = page.deployment_id)`;

/** Newest first. */
export async function listSamples(
  database: Queryable,
  { where, time }: Selection,
  { measure, cursor, limit = DEFAULT_PAGE_SIZE }: SamplesQuery,
): Promise<Page<ListedSample>> {
  const shape: Shape<ListedRow, ListedSample> = {
    table: sql`(select *, ${time} as true_at from ${view('samples')}) as samples`,
    columns: `seq, measure, round(date_part('epoch', true_at) * 1000) as time, ms, project, environment`,
    body: sql`coalesce(${ofDeployment('body')}, 'null')`,
    bytes: sql`coalesce(${ofDeployment('octet_length(body)')}, ${REJECTION_BYTES})`,
    item: ({ time: ms, body, ...row }) => ({
      ...row,
      at: isoTime(ms),
      deployment: JSON.parse(body) as DeploymentState | null,
    }),
  };
  const [seq, lastMeasure] = cursor?.split(',') ?? [];
  const filters = allOf(
    where,
    oneOf('measure', measure),
    cursor !== undefined && sql`seq <= ${seq} and (seq < ${seq} or measure > ${lastMeasure})`,
  );
  const found = await selectWithinBytes(database, shape, {
    where: filters,
    order: 'seq desc, measure',
    limit,
  });
  return toPage(found, (row) => `${row.seq},${row.measure}`);
}

/** The events of the samples that are about rejections, by their numbers. */
export async function loadRejections(
  database: Queryable,
  samples: readonly ListedSample[],
): Promise<Map<number, AuditItem<'PublishRejected'>>> {
  const numbers = samples.filter(({ measure }) => measure === 'rejected').map(({ seq }) => seq);
  if (numbers.length === 0) return new Map();
  const where = sql`type = 'PublishRejected' and seq = any(${numbers}::bigint[])`;
  const select = { where, order: 'seq', limit: numbers.length, bytes: 2 * LIMITS.pageBytes };
  const { items } = await selectWithinBytes(database, auditItems, select);
  return new Map(items.map((item) => [item.id, item as AuditItem<'PublishRejected'>]));
}
