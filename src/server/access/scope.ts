import type { ReadScope } from '../../../projections/scope.js';
import type { Principal } from '../../contract/index.js';
import { covers } from '../../domain/index.js';
import { Refusal } from '../http/refusal.js';

/** Refuses a project or an environment, or a pattern of them, that reaches outside the token's scope. */
export function assertInScope(principal: Principal, project?: string, environment?: string): void {
  if (project !== undefined && !covers(principal.projects, project)) throw outOfScope(principal, 'projects');
  if (environment !== undefined && !covers(principal.environments, environment))
    throw outOfScope(principal, 'environments');
}

function outOfScope(principal: Principal, kind: 'projects' | 'environments'): Refusal {
  return new Refusal(
    'forbidden',
    `The token "${principal.name}" is limited to the ${kind} ${principal[kind]?.join(', ')}.`,
  );
}

/** Whoever manages tokens can make one without limits, so only an admin without limits may. */
export function managesTokens(principal: Principal): boolean {
  return principal.role === 'admin' && covers(principal.projects, '*') && covers(principal.environments, '*');
}

export function requireTokenManager(principal: Principal): void {
  if (!managesTokens(principal))
    throw new Refusal('forbidden', 'Only an admin token with no scope may manage tokens.');
}

export function describeScope({ projects, environments }: Principal): string {
  return `the projects ${projects?.join(', ') ?? '*'} and the environments ${environments?.join(', ') ?? '*'}`;
}

export function auditScope(principal: Principal): ReadScope {
  return {
    projects: principal.projects,
    environments: principal.environments,
    hiddenTypes: managesTokens(principal) ? undefined : ['TokenCreated', 'TokenRotated', 'TokenRevoked'],
  };
}
