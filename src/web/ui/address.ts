import { navigate, useSearch } from 'wouter/use-browser-location';
import { address, deploymentAddress, type Params, projectAddress } from '../../wording/index.js';

export { address, deploymentAddress, type Params, projectAddress };

/** The project that a path of `projectAddress` names. A slash at its end is no part of the name. */
export function projectIn(path: string): string {
  const encoded = path.replace(/^\/projects\/*|\/+$/g, '');
  return decodeURIComponent(encoded).trim().toLowerCase();
}

const AROUND_MS = 15 * 60_000;

/** The timeline of a project around a moment, with the lane of a request open. */
export function timelineAddress(project: string, time: string, params?: Params): string {
  const [since, until] = [-AROUND_MS, AROUND_MS].map((shift) =>
    new Date(Date.parse(time) + shift).toISOString(),
  );
  return address('/timeline', { project, since, until, ...params });
}

const parse = (search: string): Params => Object.fromEntries(new URLSearchParams(search));

/** A page keeps all that it shows in the query string, so that its address can be shared. */
export const useParams = (): Params => parse(useSearch());

export function setParams(changes: Params, { replace = false } = {}): void {
  navigate(address(location.pathname, { ...parse(location.search), ...changes }), { replace });
}
