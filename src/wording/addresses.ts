/* Paths in the dashboard. Messages link to them, so they must stay valid. */

export type Params = Partial<Record<string, string>>;

/** Empty values are left out. */
export function address(path: string, params: Params = {}): string {
  const query = new URLSearchParams(
    Object.entries(params).filter((pair): pair is [string, string] => Boolean(pair[1])),
  );
  return query.size > 0 ? `${path}?${query.toString()}` : path;
}

export const projectAddress = (project: string, params?: Params): string =>
  address(`/projects/${encodeURIComponent(project)}`, params);

export const deploymentAddress = (project: string, id: string): string =>
  projectAddress(project, { deployment: id });
