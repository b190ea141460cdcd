import sql, { raw } from 'sql-template-tag';
import type { EventData } from '../src/contract/index.js';
import type { Queryable } from '../src/database/database.js';
import { projectStream } from '../src/domain/index.js';
import type { StoredEvent } from '../src/store/event-store.js';
import { auditItems } from './audit/items.js';
import type { Quarantine } from './quarantine.js';
import { selectWithinBytes } from './select.js';
import { run } from './sql.js';
import { view, VIEWS } from './view.js';

/** Their keys do not begin with the project, and views that are being built have no other index yet. */
const UNKEYED_TABLES = ['audit', 'deployments', 'samples'];
/** In this order, since readers lock `environments` first. Slugs are released by events of their own. */
const TABLES = ['environments', 'snapshots', ...UNKEYED_TABLES];

/** The project that an event erases, if it does. */
export function erasedProject({ stream, body }: StoredEvent): string | undefined {
  const { type, project } = (body ?? {}) as { type?: unknown; project?: string };
  return type === 'ProjectErased' && stream === projectStream(project!) ? project : undefined;
}

/** Deletes all rows of a project, damaged ones too, and so gives the quarantine without it. */
export async function eraseFromViews(
  transaction: Queryable,
  schema: string,
  project: string,
  { [projectStream(project)]: _, ...quarantine }: Quarantine,
): Promise<Quarantine> {
  for (const table of schema === VIEWS ? [] : UNKEYED_TABLES)
    await transaction.query(`create index if not exists ${table}_erasure on ${schema}.${table} (project)`);
  for (const table of TABLES)
    await transaction.query(`delete from ${schema}.${table} where project = $1`, [project]);
  await run(
    transaction,
    sql`update ${raw(schema)}.checkpoint set quarantine = ${JSON.stringify(quarantine)}`,
  );
  return quarantine;
}

/** For views that are about to be served, and so have the readers' indexes. */
export async function dropErasureIndexes(transaction: Queryable, schema: string): Promise<void> {
  await transaction.query(
    `drop index if exists ${UNKEYED_TABLES.map((table) => `${schema}.${table}_erasure`).join()}`,
  );
}

export interface StoredErasure {
  readonly id: number;
  readonly project: string;
  readonly data: EventData<'ProjectErased'>;
}

/** The first erasure after the event numbered `after`. */
export async function nextErasure(database: Queryable, after: number): Promise<StoredErasure | undefined> {
  const where = sql`type = 'ProjectErased' and seq > ${after}`;
  const { items } = await selectWithinBytes(database, auditItems, { where, order: 'seq', limit: 1 });
  return items[0] as StoredErasure | undefined;
}

/** The two ends of the time in which a name had no project. */
export interface ErasedName {
  /** The number of the erasure's event. */
  readonly erasedSeq: number;
  /** The first request of the next project, if there has been one. */
  readonly nextSeq: number | null;
  readonly nextAt: Date | null;
}

/** Those of `projects` that have been erased. */
export async function erasedNames(
  database: Queryable,
  projects: readonly string[],
): Promise<Map<string, ErasedName>> {
  if (projects.length === 0) return new Map();
  const ofName = sql`from ${view('audit_decisions')} where project >= name and project <= name`;
  const rows = await run<ErasedName & { name: string }>(
    database,
    sql`select name, first.seq as "erasedSeq", next.seq as "nextSeq", next.at as "nextAt"
      from unnest(${projects}::text[]) as name
      join lateral (select seq, type ${ofName} order by project, seq limit 1) first on first.type = 'ProjectErased'
      left join lateral (
        select seq, at ${ofName} and environment is not null order by project, seq limit 1) next on true`,
  );
  return new Map(rows.map((row) => [row.name, row]));
}

/** A project's erasure is the first of its events that the audit view still has. */
export async function erasureOf(database: Queryable, project: string): Promise<StoredErasure | undefined> {
  const first = sql`select seq from ${view('audit')}
    where project >= ${project} and project <= ${project} order by project, seq limit 1`;
  const where = sql`type = 'ProjectErased' and seq = (${first})`;
  const { items } = await selectWithinBytes(database, auditItems, { where, order: 'seq', limit: 1 });
  return items[0] as StoredErasure | undefined;
}
