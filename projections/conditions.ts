/** The projects and environments that a reader may see, as patterns. Null means all. */
export interface Scope {
  readonly projects: readonly string[] | null;
  readonly environments: readonly string[] | null;
  /** The names of projects to leave out all the same. */
  readonly except?: readonly string[];
}

export const EVERYWHERE: Scope = { projects: null, environments: null };

/** A WHERE clause under construction. Callers' values only ever become parameters. */
export class Conditions {
  readonly values: unknown[] = [];
  private readonly parts: string[] = [];

  parameter(value: unknown): string {
    return `$${this.values.push(value)}`;
  }

  add(sql: string): this {
    this.parts.push(sql);
    return this;
  }

  /** Adds `left value`, such as `at >= $1`, unless the value is absent. */
  compare(left: string, value: unknown): this {
    return value === undefined ? this : this.add(`${left} ${this.parameter(value)}`);
  }

  /** Only the rows that come after `values` in the order of `columns`. */
  after(columns: string, values: readonly unknown[]): this {
    return this.add(`(${columns}) > (${values.map((value) => this.parameter(value)).join(', ')})`);
  }

  oneOf(column: string, values: readonly string[] | undefined): this {
    // Only a plain equality lets PostgreSQL read an index in order.
    if (!values || values.length === 1) return this.compare(`${column} =`, values?.[0]);
    return this.add(`${column} = any(${this.parameter(values)}::text[])`);
  }

  /** The SQL of a test against one pattern. It adds no condition. */
  like(column: string, pattern: string): string {
    return pattern.includes('*')
      ? `${column} like ${this.parameter(pattern.replaceAll(/[_%]/g, '\\$&').replaceAll('*', '%'))}`
      : `${column} = ${this.parameter(pattern)}`;
  }

  matches(column: string, patterns: readonly string[] | null): this {
    if (!patterns || patterns.includes('*')) return this;
    const tests = patterns.map((pattern) => this.like(column, pattern));
    return this.add(`(${tests.join(' or ')})`);
  }

  /** Narrows to the place asked for and to the reader's scope. */
  place(asked: { project?: string; environment?: string }, scope: Scope): this {
    if (scope.except?.length)
      this.add(`coalesce(project, '') <> all(${this.parameter(scope.except)}::text[])`);
    return this.matches('project', asked.project ? [asked.project] : null)
      .matches('environment', asked.environment ? [asked.environment] : null)
      .matches('project', scope.projects)
      .matches('environment', scope.environments);
  }

  toString(): string {
    return this.parts.join(' and ') || 'true';
  }
}
