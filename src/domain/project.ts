import { Map } from 'immutable';
import { type DeploymentState, evolveDeployment, hasEnded } from './deployment.js';
import { emptyEnvironment, type EnvironmentState, evolveEnvironment, findActive } from './environment.js';
import type { ProjectEvent } from './events.js';
import { NO_KEYS, rememberKey, type RequestKeys, type UsedKey } from './request-keys.js';

/** Enough for a repeated completion. Older deployments are recalled from the views when a command names one. */
const ENDED_DEPLOYMENTS_KEPT = 4;

/** A project's stream, folded. The maps are persistent, so a decision costs the same with 2 environments or 5,000. */
export interface ProjectState {
  readonly name: string;
  /** The revision of the last event folded; -1 before the first. */
  readonly revision: number;
  readonly environments: Map<string, EnvironmentState>;
  /** The environment of each waiter and holder. */
  readonly active: Map<string, string>;
  readonly recentlyEnded: readonly DeploymentState[];
  readonly keys: RequestKeys;
  /** The latest retired generation of each slug that the project has given up. */
  readonly retiredSlugs: Map<string, number>;
}

export function emptyProject(name: string): ProjectState {
  return {
    name,
    revision: -1,
    environments: Map(),
    active: Map(),
    recentlyEnded: [],
    keys: NO_KEYS,
    retiredSlugs: Map(),
  };
}

export function environmentOf(project: ProjectState, name: string): EnvironmentState {
  return project.environments.get(name) ?? emptyEnvironment(project.name, name);
}

export function findDeployment(project: ProjectState, id: string): DeploymentState | undefined {
  const environment = project.active.get(id);
  if (environment !== undefined) return findActive(environmentOf(project, environment), id);
  return project.recentlyEnded.find((deployment) => deployment.id === id);
}

export function evolve(project: ProjectState, event: ProjectEvent): ProjectState {
  const revision = project.revision + 1;
  if (event.type === 'SlugRetired') {
    return {
      ...project,
      revision,
      retiredSlugs: project.retiredSlugs.set(event.data.slug, event.data.generation),
    };
  }
  const { environment, deployment } = evolveEnvironment(
    environmentOf(project, event.environment),
    event,
    revision,
  );
  let { active, recentlyEnded, keys } = project;
  if (event.type === 'LateResultReported') {
    const { deploymentId } = event.data;
    recentlyEnded = recentlyEnded.map((ended) =>
      ended.id === deploymentId ? evolveDeployment(ended, event, revision) : ended,
    );
  } else if (deployment && hasEnded(deployment)) {
    active = active.delete(deployment.id);
    recentlyEnded = [deployment, ...recentlyEnded.slice(0, ENDED_DEPLOYMENTS_KEPT - 1)];
  } else if (deployment) {
    active = active.set(deployment.id, event.environment);
    const key = event.secrets?.key;
    if (key) keys = rememberKey(keys, { ...key, deploymentId: deployment.id, usedAt: Date.parse(event.at) });
  }
  const environments = project.environments.set(event.environment, environment);
  return {
    name: project.name,
    revision,
    environments,
    active,
    recentlyEnded,
    keys,
    retiredSlugs: project.retiredSlugs,
  };
}

/** A project's state as plain JSON. */
export interface ProjectSnapshot {
  readonly name: string;
  readonly revision: number;
  readonly environments: readonly EnvironmentState[];
  readonly recentlyEnded: readonly DeploymentState[];
  readonly keys: readonly UsedKey[];
  readonly retiredSlugs: readonly [string, number][];
}

export function toSnapshot(project: ProjectState): ProjectSnapshot {
  return {
    name: project.name,
    revision: project.revision,
    environments: [...project.environments.values()],
    recentlyEnded: project.recentlyEnded,
    keys: project.keys.oldestFirst.toArray(),
    retiredSlugs: project.retiredSlugs.toArray(),
  };
}

export function fromSnapshot(snapshot: ProjectSnapshot): ProjectState {
  const active = snapshot.environments.flatMap(({ holder, queue }) => (holder ? [holder, ...queue] : queue));
  return {
    name: snapshot.name,
    revision: snapshot.revision,
    environments: Map(snapshot.environments.map((environment) => [environment.name, environment])),
    active: Map(active.map((deployment) => [deployment.id, deployment.environment])),
    recentlyEnded: snapshot.recentlyEnded,
    keys: snapshot.keys.reduce(rememberKey, NO_KEYS),
    retiredSlugs: Map(snapshot.retiredSlugs),
  };
}
