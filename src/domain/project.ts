import { Map } from 'immutable';
import { type DeploymentState, hasEnded } from './deployment.js';
import {
  activeIn,
  emptyEnvironment,
  type EnvironmentChange,
  type EnvironmentForRules,
  evolveEnvironment,
  findActive,
  type LiveSummary,
} from './environment.js';
import type { EnvironmentEvent, EventOf, ProjectEvent } from './events.js';
import { evolveDeployment, followsTheEnd } from './evolve-deployment.js';
import { environmentBytes, summarizeLive, withoutMetadata } from './memory.js';
import { allKeys, countKeys, NO_KEYS, rememberKey, type RequestKeys, type UsedKey } from './request-keys.js';
import { steadyTime } from './steady-time.js';

/** Enough for a repeated completion. Older deployments are read from the views when a command names one. */
const ENDED_DEPLOYMENTS_KEPT = 4;
const BYTES_PER_ENDED_DEPLOYMENT = 1500;
const BYTES_PER_KEY = 400;

/** An environment, with the memory that it takes and the principal to which that is charged: its latest requester. */
interface ChargedEnvironment {
  readonly state: EnvironmentForRules;
  readonly bytes: number;
  readonly chargedTo: string;
}

/** A project's stream, folded. The maps are persistent, so a decision costs the same with 2 environments or 5,000. */
export interface ProjectState {
  readonly name: string;
  /** The revision of the last event folded; -1 before the first. */
  readonly revision: number;
  readonly environments: Map<string, ChargedEnvironment>;
  readonly bytesByPrincipal: Map<string, number>;
  /** The environment of each waiter and holder. */
  readonly active: Map<string, string>;
  readonly recentlyEnded: readonly DeploymentState[];
  readonly keys: RequestKeys;
  /** The latest retired generation of each slug that the project has given up. */
  readonly retiredSlugs: Map<string, number>;
  /** For each environment that has used locks, the highest ticket that no new claim may cite. */
  readonly retiredTickets: Map<string, number>;
  /** The latest, if a project of this name has been erased. */
  readonly erasure?: EventOf<'ProjectErased'>;
}

export function emptyProject(name: string): ProjectState {
  return {
    name,
    revision: -1,
    environments: Map(),
    bytesByPrincipal: Map(),
    active: Map(),
    recentlyEnded: [],
    keys: NO_KEYS,
    retiredSlugs: Map(),
    retiredTickets: Map(),
  };
}

export function environmentOf(project: ProjectState, name: string): EnvironmentForRules {
  return project.environments.get(name)?.state ?? emptyEnvironment(project.name, name);
}

export function withEnvironment(
  project: ProjectState,
  state: EnvironmentForRules,
  requester?: string,
): ProjectState {
  return { ...project, ...charge(project, state, requester) };
}

function charge(
  project: ProjectState,
  state: EnvironmentForRules,
  requester: string | undefined,
): Pick<ProjectState, 'environments' | 'bytesByPrincipal'> {
  const before = project.environments.get(state.name);
  const after = { state, bytes: environmentBytes(state), chargedTo: requester ?? before?.chargedTo ?? '' };
  let { bytesByPrincipal } = project;
  if (before?.bytes !== after.bytes || before.chargedTo !== after.chargedTo) {
    if (before) bytesByPrincipal = bytesByPrincipal.update(before.chargedTo, 0, (sum) => sum - before.bytes);
    bytesByPrincipal = bytesByPrincipal.update(after.chargedTo, 0, (sum) => sum + after.bytes);
    // Each job can be a principal of its own.
    if (before && bytesByPrincipal.get(before.chargedTo) === 0)
      bytesByPrincipal = bytesByPrincipal.delete(before.chargedTo);
  }
  return { environments: project.environments.set(state.name, after), bytesByPrincipal };
}

/** About how much memory the state takes. */
export function projectBytes({ bytesByPrincipal, recentlyEnded, keys }: ProjectState): number {
  const others = BYTES_PER_ENDED_DEPLOYMENT * (1 + recentlyEnded.length) + BYTES_PER_KEY * countKeys(keys);
  return bytesByPrincipal.reduce((sum, bytes) => sum + bytes, others);
}

export function findDeployment(project: ProjectState, id: string): DeploymentState | undefined {
  const environment = project.active.get(id);
  if (environment !== undefined) return findActive(environmentOf(project, environment), id);
  return project.recentlyEnded.find((deployment) => deployment.id === id);
}

export function evolve(project: ProjectState, event: ProjectEvent): ProjectState {
  const revision = project.revision + 1;
  if (event.type === 'ProjectErased') {
    const { events, slugs } = event.data;
    const retiredSlugs = Map(Object.entries(slugs));
    return { ...emptyProject(project.name), revision: events, retiredSlugs, erasure: event };
  }
  if (event.type === 'SlugRetired') {
    const { slug, generation } = event.data;
    return { ...project, revision, retiredSlugs: project.retiredSlugs.set(slug, generation) };
  }
  if (event.type === 'LockTicketRetired') {
    const { environment, ticket } = event.data;
    return { ...project, revision, retiredTickets: project.retiredTickets.set(environment, ticket) };
  }
  const { environment, deployment } = evolveLean(environmentOf(project, event.environment), event, revision);
  let { active, recentlyEnded, keys, retiredTickets } = project;
  if (event.type === 'DeploymentClaimed' && event.data.lockTicket)
    retiredTickets = retiredTickets.set(event.environment, event.data.lockTicket);
  if (followsTheEnd(event)) {
    const { deploymentId } = event.data;
    recentlyEnded = recentlyEnded.map((ended) =>
      ended.id === deploymentId ? evolveDeployment(ended, event, revision) : ended,
    );
  } else if (deployment && hasEnded(deployment)) {
    active = active.delete(deployment.id);
    recentlyEnded = [deployment, ...recentlyEnded.slice(0, ENDED_DEPLOYMENTS_KEPT - 1)];
  } else if (deployment) {
    active = active.set(deployment.id, event.environment);
    const { secrets, principal } = event;
    if (secrets?.key)
      keys = rememberKey(keys, {
        principal,
        deploymentId: deployment.id,
        usedAt: steadyTime(event),
        ...secrets.key,
      });
  }
  const requester = event.type === 'PublishRequested' ? event.principal : undefined;
  const { environments, bytesByPrincipal } = charge(project, environment, requester);
  return {
    ...project,
    revision,
    environments,
    bytesByPrincipal,
    active,
    recentlyEnded,
    keys,
    retiredTickets,
  };
}

/** As `evolveEnvironment`, but without what only readers need: a deployment's metadata, and most of the live one. */
function evolveLean(
  before: EnvironmentForRules,
  event: EnvironmentEvent,
  revision: number,
): EnvironmentChange<LiveSummary> {
  const change = evolveEnvironment(before, event, revision);
  const { environment, deployment } = change;
  if (deployment && environment.live === deployment)
    return { environment: { ...environment, live: summarizeLive(deployment) }, deployment };
  if (!deployment?.metadata || hasEnded(deployment)) return change;

  // Only a new deployment has metadata here, and its request is the event before this one.
  const lean = withoutMetadata(deployment, revision - 1);
  const holder = environment.holder === deployment ? lean : environment.holder;
  const queue = environment.queue.map((waiter) => (waiter === deployment ? lean : waiter));
  return { environment: { ...environment, holder, queue }, deployment: lean };
}

/** A project's state as plain JSON. */
export interface ProjectSnapshot {
  readonly name: string;
  readonly revision: number;
  readonly environments: readonly (EnvironmentForRules & { readonly chargedTo?: string })[];
  readonly recentlyEnded: readonly DeploymentState[];
  readonly keys: readonly UsedKey[];
  readonly retiredSlugs: readonly [string, number][];
  readonly retiredTickets?: readonly [string, number][];
  readonly erasure?: EventOf<'ProjectErased'>;
}

export function toSnapshot(project: ProjectState): ProjectSnapshot {
  return {
    name: project.name,
    revision: project.revision,
    environments: [...project.environments.values()].map(({ state, chargedTo }) => ({ ...state, chargedTo })),
    recentlyEnded: project.recentlyEnded,
    keys: allKeys(project.keys),
    retiredSlugs: project.retiredSlugs.toArray(),
    retiredTickets: project.retiredTickets.toArray(),
    erasure: project.erasure,
  };
}

export function fromSnapshot(snapshot: ProjectSnapshot): ProjectState {
  const active = snapshot.environments.flatMap(activeIn);
  return snapshot.environments.reduce<ProjectState>(
    (project, { chargedTo, ...state }) => withEnvironment(project, state, chargedTo),
    {
      ...emptyProject(snapshot.name),
      revision: snapshot.revision,
      active: Map(active.map((deployment) => [deployment.id, deployment.environment])),
      recentlyEnded: snapshot.recentlyEnded,
      keys: snapshot.keys.reduce(rememberKey, NO_KEYS),
      retiredSlugs: Map(snapshot.retiredSlugs),
      retiredTickets: Map(snapshot.retiredTickets),
      erasure: snapshot.erasure,
    },
  );
}
