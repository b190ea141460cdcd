/** Tells environments apart in a map. No name holds a line break. */
export function environmentKey({ project, environment }: { project: string; environment: string }): string {
  return `${project}\n${environment}`;
}

/** Removes all environments of a project from a map that is keyed by `environmentKey`. */
export function deleteProject(map: Map<string, unknown>, project: string): void {
  const prefix = environmentKey({ project, environment: '' });
  for (const key of map.keys()) if (key.startsWith(prefix)) map.delete(key);
}
