import { raw } from 'sql-template-tag';
import { type AuditItem, type Freeze, LIMITS, type Policy } from '../../src/contract/index.js';
import type { Queryable } from '../../src/database/database.js';
import { type EventOf, evolveFreezes, FORMAT_VERSION, type PolicyEvent } from '../../src/domain/index.js';
import { followLog } from '../../src/store/follow-log.js';
import { erasedNames } from '../erasure.js';
import { type NameFilter, overlaps } from '../scope.js';
import { allOf, type Condition } from '../sql.js';
import { VIEWS } from '../view.js';
import { AuditLog } from './log.js';
import { type COVERING_TYPES, IS_COVERING } from './view.js';

/** Any deployer can add to these events, so only a page of them is in memory at a time. */
const PAGE = { limit: LIMITS.pageSize, bytes: 512 * 1024, isIndexed: true };

interface Covering {
  readonly id: number;
  readonly event: EventOf<(typeof COVERING_TYPES)[number]>;
  /** A freeze that is set anew for somewhere else counts as lifted. This is what it was before. */
  readonly replaced?: Freeze;
}

/** Pages of the events of freezes, policies and recoveries that concern what `filters` let through. */
export async function* coveringEvents(
  database: Queryable,
  filters: readonly NameFilter[],
  period?: Condition,
): AsyncGenerator<Covering[]> {
  const hidden = await idsOfErasedProjects(database, filters);
  for await (const page of overlappingEvents(database, filters, period))
    yield page.filter(({ id }) => !hidden.has(id));
}

/** The next owner of a name must not read an erased project's own freezes and policies, unless they bound them too. */
async function idsOfErasedProjects(
  database: Queryable,
  filters: readonly NameFilter[],
): Promise<Set<number>> {
  const names = filters
    .flatMap(({ field, patterns }) => (field === 'project' ? patterns : []))
    .filter((pattern) => !pattern.includes('*'));
  const erased = await erasedNames(database, names);
  const hidden = new Set<number>();
  if (erased.size === 0) return hidden;
  const standing = new Map<string, { id: number; nextSeq: number; wasOver: boolean }>();
  for await (const page of overlappingEvents(database, filters)) {
    for (const { id, event } of page) {
      const key = keyOf(event);
      if (!key) continue;
      const isSet = event.type === 'FreezeSet' || event.type === 'PolicySet';
      const before = standing.get(key);
      standing.delete(key);
      if (before && (before.wasOver || id < before.nextSeq)) {
        hidden.add(before.id);
        if (!isSet) hidden.add(id);
      }
      const name = isSet && erased.get(event.data.project);
      if (!name || id > name.erasedSeq) continue;
      const wasOver = event.type === 'FreezeSet' && isOver(event.data, name.nextAt ?? new Date());
      if (wasOver) hidden.add(id);
      standing.set(key, { id, nextSeq: name.nextSeq ?? Infinity, wasOver });
    }
  }
  return hidden;
}

/** An event that lifts or replaces a freeze does not say what that one covered, so they are followed from the start. */
async function* overlappingEvents(
  database: Queryable,
  filters: readonly NameFilter[],
  period?: Condition,
): AsyncGenerator<Covering[]> {
  let freezes: readonly Freeze[] = [];
  const policies = new Map<string, Pick<Policy, 'project' | 'environment'>>();
  const selectPolicy = (id: number, event: PolicyEvent): Covering | [] => {
    const { name, revision, project, environment } = event.data;
    const before = policies.get(name);
    if (event.type === 'PolicySet' && overlaps(filters, event.data)) {
      policies.set(name, { project, environment });
      return { id, event };
    }
    if (!before) return [];
    // One that is set anew for somewhere else counts as removed.
    policies.delete(name);
    return { id, event: { ...event, type: 'PolicyRemoved', data: { name, revision, ...before } } };
  };
  const select = (item: AuditItem): Covering | [] => {
    const [id, event] = [item.id, asEvent(item)];
    if (isPolicyEvent(event)) return selectPolicy(id, event);
    if (event.type === 'RecoveryStarted') return { id, event };
    if (event.type === 'RecoveryPauseExtended' || event.type === 'RecoveryPauseEnded')
      return overlaps(filters, event.data) ? { id, event } : [];
    if (event.type === 'FreezeSet' && overlaps(filters, event.data)) {
      freezes = evolveFreezes(freezes, event);
      return { id, event };
    }
    const ended = freezes.find(({ name }) => name === event.data.name);
    if (!ended) return [];
    const lifted = { ...event, type: 'FreezeLifted', data: { name: ended.name } } as const;
    freezes = evolveFreezes(freezes, lifted);
    return { id, event: lifted, replaced: event.type === 'FreezeSet' ? ended : undefined };
  };
  const log = new AuditLog(database, { ...PAGE, where: allOf(raw(IS_COVERING), period) });
  for await (const { events } of followLog(log, 0)) yield events.flatMap(select);
}

/** Pages of the ids of the `coveringEvents`, without what was over before the project was first used. */
export async function* coveringIds(
  database: Queryable,
  project: string | undefined,
  filters: readonly NameFilter[],
): AsyncGenerator<number[]> {
  const firstUse = await readFirstUse(database, project);
  const wasOver = (freeze: Pick<Freeze, 'until'>): boolean => isOver(freeze, firstUse.at);
  /** By kind and name, the event that set each freeze and policy which stood at the first use. */
  const standing = new Map<string, number>();
  for await (const page of coveringEvents(database, filters)) {
    for (const { event, id } of page.filter((each) => each.id < firstUse.seq)) {
      const key = keyOf(event);
      if (!key) continue;
      const stands = event.type === 'PolicySet' || (event.type === 'FreezeSet' && !wasOver(event.data));
      if (stands) standing.set(key, id);
      else standing.delete(key);
    }
    yield page
      .filter(({ id, replaced }) => id >= firstUse.seq && !(replaced && wasOver(replaced)))
      .map(({ id }) => id);
  }
  yield [...standing.values()];
}

function isOver({ until }: Pick<Freeze, 'until'>, at: Date): boolean {
  return until !== null && new Date(until) <= at;
}

function keyOf(event: Covering['event']): string | undefined {
  return 'name' in event.data
    ? `${isPolicyEvent(event) ? 'policy' : 'freeze'} ${event.data.name}`
    : undefined;
}

function isPolicyEvent(event: Covering['event']): event is PolicyEvent {
  return event.type === 'PolicySet' || event.type === 'PolicyRemoved';
}

async function readFirstUse(database: Queryable, project = '*'): Promise<{ seq: number; at: Date }> {
  if (project.includes('*')) return { seq: 0, at: new Date(0) };
  const [first] = await database.query<{ seq: number; at: Date }>(
    `select seq, at from ${VIEWS}.audit where project >= $1 and project <= $1 order by project, seq limit 1`,
    [project],
  );
  return first ?? { seq: Infinity, at: new Date() };
}

function asEvent({ type, at, requestId, principal, data }: AuditItem): Covering['event'] {
  const event = { v: FORMAT_VERSION, type, at, requestId, principal, project: null, environment: null, data };
  return event as Covering['event'];
}
