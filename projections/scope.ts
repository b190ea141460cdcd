import sql, { type Sql } from 'sql-template-tag';
import { covers, type Scope, scopeOverlaps } from '../src/domain/index.js';
import { allOf, anyOf, matches } from './sql.js';

export interface ReadScope extends Scope {
  /** The names of projects to leave out all the same. */
  readonly except?: readonly string[];
  /** The types of event that the reader may not see. */
  readonly hiddenTypes?: readonly string[];
}

export const EVERYWHERE: Scope = { projects: null, environments: null };

type Field = 'project' | 'environment';

/** The project and the environment that a reader has asked for, as patterns. */
export type Asked = Readonly<Partial<Record<Field, string>>>;

/** The field must hold a name that one of the patterns covers. */
export interface NameFilter {
  readonly field: Field;
  readonly patterns: readonly string[];
}

/** What a reader gets: the rows that pass all of these. Lists apply them in SQL, and feeds to each event. */
export function nameFilters({ project = '*', environment = '*' }: Asked, scope: Scope): NameFilter[] {
  const filters: NameFilter[] = [
    { field: 'project', patterns: [project] },
    { field: 'environment', patterns: [environment] },
    { field: 'project', patterns: scope.projects ?? ['*'] },
    { field: 'environment', patterns: scope.environments ?? ['*'] },
  ];
  return filters.filter(({ patterns }) => !patterns.includes('*'));
}

export function inScope(asked: Asked, { except, ...scope }: ReadScope): Sql {
  const tests = nameFilters(asked, scope).map(({ field, patterns }) =>
    anyOf(...patterns.map((pattern) => matches(field, pattern))),
  );
  return allOf(except?.length ? sql`coalesce(project, '') <> all(${except}::text[])` : null, ...tests);
}

export function passes(filters: readonly NameFilter[], row: Record<Field, string | null>): boolean {
  return filters.every(({ field, patterns }) => row[field] !== null && covers(patterns, row[field]));
}

/** Whether something that the patterns of a freeze cover could pass the filters. */
export function overlaps(filters: readonly NameFilter[], freeze: Record<Field, string>): boolean {
  return filters.every(({ field, patterns }) => scopeOverlaps(patterns, freeze[field]));
}
