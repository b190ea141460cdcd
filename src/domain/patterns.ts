import type { EnvironmentRef } from '../contract/index.js';

/**
 * Whether `name` fits `pattern`, where `*` stands for any run of characters. Given a second pattern as `name`, it
 * tells whether the first covers all that the second does. It never backtracks, as a regular expression could.
 */
export function matchesPattern(pattern: string, name: string): boolean {
  if (pattern === '*' || pattern === name) return true;
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined || !name.startsWith(first)) return false;
  let matchedUpTo = first.length;
  for (const part of middle) {
    const found = name.indexOf(part, matchedUpTo);
    if (found < 0) return false;
    matchedUpTo = found + part.length;
  }
  return name.length - last.length >= matchedUpTo && name.endsWith(last);
}

/** Whether `patterns` cover a name, or every name of a pattern. Null covers all. */
export function covers(patterns: readonly string[] | null, name: string): boolean {
  return patterns === null || patterns.some((pattern) => matchesPattern(pattern, name));
}

/** The projects and environments that a token may reach, as patterns. Null means all. */
export interface Scope {
  readonly projects: readonly string[] | null;
  readonly environments: readonly string[] | null;
}

export function isInScope({ projects, environments }: Scope, place: EnvironmentRef): boolean {
  return covers(projects, place.project) && covers(environments, place.environment);
}

/** Whether some name fits both patterns. */
export function patternsOverlap(left: string, right: string): boolean {
  if (!left.includes('*')) return matchesPattern(right, left);
  if (!right.includes('*')) return matchesPattern(left, right);
  // With a star in each, anything can stand in the middle: only the fixed starts and ends can disagree.
  const [leftStart, rightStart] = [left, right].map((pattern) => pattern.slice(0, pattern.indexOf('*'))) as [
    string,
    string,
  ];
  const [leftEnd, rightEnd] = [left, right].map((pattern) => pattern.slice(pattern.lastIndexOf('*') + 1)) as [
    string,
    string,
  ];
  return (
    (leftStart.startsWith(rightStart) || rightStart.startsWith(leftStart)) &&
    (leftEnd.endsWith(rightEnd) || rightEnd.endsWith(leftEnd))
  );
}

/** Whether some name fits both `pattern` and a token's `scope`, in which null stands for all. */
export function scopeOverlaps(scope: readonly string[] | null, pattern: string): boolean {
  return scope?.some((own) => patternsOverlap(own, pattern)) ?? true;
}

/** Whether the patterns of a policy or a freeze can apply to anything in a scope. Those who are bound by one may read it. */
export function reachesInto(scope: Scope, patterns: EnvironmentRef): boolean {
  return (
    scopeOverlaps(scope.projects, patterns.project) && scopeOverlaps(scope.environments, patterns.environment)
  );
}
