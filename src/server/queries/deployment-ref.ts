import { assertInScope } from '../access/scope.js';
import type { Caller } from '../http/call.js';
import { Refusal } from '../http/refusal.js';

export interface DeploymentRef {
  readonly project: string;
  readonly id: string;
}

export function noSuchDeployment({ project, id }: DeploymentRef): Refusal {
  return new Refusal('not_found', `The project ${project} has no deployment ${id}.`);
}

/** Refuses a deployment that is not the one in the path, or whose environment is outside the caller's scope. */
export function requireVisible<Found extends { readonly project: string; readonly environment: string }>(
  { principal }: Caller,
  target: DeploymentRef,
  deployment: Found | undefined,
): Found {
  if (deployment?.project !== target.project) throw noSuchDeployment(target);
  assertInScope(principal, undefined, deployment.environment);
  return deployment;
}
