import type { PublishRequest } from '../../contract/index.js';
import {
  type Arrival,
  checkArrival,
  type DeploymentState,
  emptyProject,
  environmentOf,
  isSameMetadata,
  type PolicySet,
  type ProjectState,
  type VersionHistory,
  type WantedDeployment,
  withEnvironment,
} from '../../domain/index.js';
import { DecisionBuilder } from '../../domain/decision-builder.js';
import { versionsAfterEnd, versionsAfterStart } from '../../domain/versions.js';

/** Which versions had succeeded where, as history really went. It is all that a policy asks of the past. */
export class PastProjects {
  private readonly projects = new Map<string, ProjectState>();
  /** By id, and the newest of each version by `versionKey`. */
  private readonly successes = new Map<string, DeploymentState>();

  started(deployment: DeploymentState): void {
    if (deployment.rollbackTo ?? deployment.kind === 'destroy') this.update(deployment, versionsAfterStart);
  }

  /** For one that had started. */
  ended(deployment: DeploymentState): void {
    if (deployment.kind === 'task') return;
    this.update(deployment, versionsAfterEnd);
    const { id, project, environment, version, status, kind } = deployment;
    if (status !== 'succeeded' || kind !== 'deploy') return;
    this.successes.set(id, deployment);
    if (version !== null) this.successes.set(versionKey(project, { environment, version }), deployment);
  }

  /** What the server's own rule makes of the request behind a deployment. */
  check(deployment: DeploymentState, policies: PolicySet): Arrival {
    const { id, project, environment, principal, requestId, requestedAt } = deployment;
    const findEnded = (wanted: WantedDeployment): DeploymentState | null =>
      this.successes.get('id' in wanted ? wanted.id : versionKey(project, wanted)) ?? null;
    const now = Date.parse(requestedAt);
    const context = { now, resumedAt: 0, freezes: [], policies, principal, requestId, findEnded };
    const decision = new DecisionBuilder(this.stateOf(project), environment, context);
    // It would only ask for a deployment if `findEnded` did not know whether there is one.
    return checkArrival(decision, this.requestOf(deployment), id) as Arrival;
  }

  private requestOf(deployment: DeploymentState): PublishRequest {
    const { kind, runBy, onConflict, leaseSeconds, teams, promotedFrom, rollbackTo, metadata, internal } =
      deployment;
    const target = rollbackTo ? this.successes.get(rollbackTo) : undefined;
    return {
      arrivedAt: deployment.requestedAt,
      kind,
      runBy,
      onConflict,
      leaseSeconds,
      teams,
      promotedFrom,
      version: deployment.version ?? undefined,
      metadata: metadata ?? undefined,
      sequence: deployment.sequence ?? undefined,
      override: deployment.override ?? undefined,
      rollbackTo: rollbackTo ?? undefined,
      targetFence: target?.fence ?? internal.targetFence,
      hasOtherMetadata: target
        ? !isSameMetadata(metadata, target.metadata) || undefined
        : internal.hasOtherMetadata,
    };
  }

  private stateOf(project: string): ProjectState {
    return this.projects.get(project) ?? emptyProject(project);
  }

  private update(
    deployment: DeploymentState,
    change: (versions: VersionHistory, deployment: DeploymentState) => VersionHistory,
  ): void {
    const project = this.stateOf(deployment.project);
    const environment = environmentOf(project, deployment.environment);
    const versions = change(environment.versions, deployment);
    this.projects.set(project.name, withEnvironment(project, { ...environment, versions }));
  }
}

function versionKey(
  project: string,
  { environment, version }: { environment: string; version: string },
): string {
  return `${project}\n${environment}\n${version}`;
}
