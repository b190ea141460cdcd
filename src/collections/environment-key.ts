/** Tells environments apart in a map. No name holds a line break. */
export function environmentKey({ project, environment }: { project: string; environment: string }): string {
  return `${project}\n${environment}`;
}
