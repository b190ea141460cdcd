import { type DeploymentState, evolveDeployment, hasEnded, newDeployment } from './deployment.js';
import type { EnvironmentEvent, EventOf } from './events.js';

/** All that the rules need to know of one environment. It is plain JSON, which snapshots and views store. */
export interface EnvironmentState {
  readonly project: string;
  readonly name: string;
  /** The fence of the latest claim. */
  readonly fence: number;
  readonly holder: DeploymentState | null;
  /** Rollbacks first, then the rest, each in order of arrival. */
  readonly queue: readonly DeploymentState[];
  readonly live: DeploymentState | null;
  readonly previousLiveId: string | null;
  readonly liveUncertain: string | null;
  /** Abandoned deployments that keep the environment frozen. */
  readonly holds: readonly string[];
  /** The lowest sequence that is not outdated, and the deployment that made it so. */
  readonly floor: { readonly sequence: number; readonly setBy: string } | null;
  readonly highestSequence: number | null;
  /** A request whose outcome is the next event. A view can be saved between the two. */
  readonly undecided: EventOf<'PublishRequested'> | null;
}

export function emptyEnvironment(project: string, name: string): EnvironmentState {
  return {
    project,
    name,
    fence: 0,
    holder: null,
    queue: [],
    live: null,
    previousLiveId: null,
    liveUncertain: null,
    holds: [],
    floor: null,
    highestSequence: null,
    undecided: null,
  };
}

export function findActive(environment: EnvironmentState, deploymentId: string): DeploymentState | undefined {
  if (environment.holder?.id === deploymentId) return environment.holder;
  return environment.queue.find((waiter) => waiter.id === deploymentId);
}

export interface EnvironmentChange {
  readonly environment: EnvironmentState;
  /** The waiter or holder that the event made, changed or ended. */
  readonly deployment?: DeploymentState;
}

type Draft = { -readonly [Field in keyof EnvironmentState]: EnvironmentState[Field] };

/** Spelt out for the same reason as `copyDeployment`. Any event settles the request before it. */
function draftOf(from: EnvironmentState): Draft {
  return {
    project: from.project,
    name: from.name,
    fence: from.fence,
    holder: from.holder,
    queue: from.queue,
    live: from.live,
    previousLiveId: from.previousLiveId,
    liveUncertain: from.liveUncertain,
    holds: from.holds,
    floor: from.floor,
    highestSequence: from.highestSequence,
    undecided: null,
  };
}

export function evolveEnvironment(
  before: EnvironmentState,
  event: EnvironmentEvent,
  revision: number,
): EnvironmentChange {
  const environment = draftOf(before);
  switch (event.type) {
    case 'PublishRequested':
      environment.undecided = event;
      environment.highestSequence = highest([before.highestSequence, event.data.sequence ?? null]);
      return { environment };
    case 'PublishRejected':
      return { environment };
    case 'HoldReleased':
      environment.holds = before.holds.filter((id) => id !== event.data.deploymentId);
      return { environment };
    case 'LateResultReported':
      if (event.data.kind !== 'task') environment.liveUncertain = event.data.deploymentId;
      return { environment };
    default: {
      const subject =
        findActive(before, event.data.deploymentId) ?? accepted(before, event, event.data.deploymentId);
      const deployment = evolveDeployment(subject, event, revision);
      if (event.type === 'DeploymentClaimed') grant(environment, deployment, event.data.fence);
      else if (event.type === 'DeploymentQueued') enqueue(environment, deployment);
      else if (hasEnded(deployment)) remove(environment, deployment);
      else if (subject === before.holder) environment.holder = deployment;
      else environment.queue = before.queue.map((waiter) => (waiter === subject ? deployment : waiter));
      return { environment, deployment };
    }
  }
}

function accepted(
  { undecided, highestSequence }: EnvironmentState,
  outcome: EnvironmentEvent,
  id: string,
): DeploymentState {
  if (undecided?.data.deploymentId !== id) {
    throw new Error(
      `${outcome.type} names ${id}, which is neither waiting for nor holding ${outcome.project} ${outcome.environment}.`,
    );
  }
  return newDeployment(undecided, id, {
    tokenHash: outcome.secrets?.tokenHash,
    waitingSince: outcome.type === 'DeploymentQueued' ? outcome.data.waitingSince : undefined,
    outdates: undecided.data.rollbackTo ? (highestSequence ?? undefined) : undefined,
  });
}

function enqueue(environment: Draft, deployment: DeploymentState): void {
  const { queue } = environment;
  const place = deployment.rollbackTo ? queue.filter((waiter) => waiter.rollbackTo).length : queue.length;
  environment.queue = queue.toSpliced(place, 0, deployment);
}

function grant(environment: Draft, deployment: DeploymentState, fence: number): void {
  environment.fence = fence;
  environment.holder = deployment;
  leaveQueue(environment, deployment);
  const { outdates } = deployment.internal;
  if (deployment.override !== null) {
    environment.floor = null;
    // Forgotten too, or the next rollback would bring back the floor that the override removed.
    if (outdates === undefined) {
      environment.highestSequence = highest([deployment, ...environment.queue].map((each) => each.sequence));
    }
  }
  if (outdates !== undefined) raiseFloor(environment, outdates + 1, deployment);
}

function remove(environment: Draft, ended: DeploymentState): void {
  if (environment.holder?.id === ended.id) environment.holder = null;
  else leaveQueue(environment, ended);
  // What never ran cannot have touched the target.
  if (ended.startedAt === null) return;
  if (ended.status === 'abandoned' && ended.holdOnAbandon && ended.reason !== 'forced') {
    environment.holds = [...environment.holds, ended.id];
  }
  if (ended.status === 'succeeded' && ended.sequence !== null) raiseFloor(environment, ended.sequence, ended);
  if (ended.kind === 'task') return;
  if (ended.status === 'succeeded') {
    environment.previousLiveId = environment.live?.id ?? environment.previousLiveId;
    environment.live = ended.kind === 'destroy' ? null : ended;
    environment.liveUncertain = null;
  } else if (ended.status !== 'cancelled') {
    environment.liveUncertain = ended.id;
  }
}

function leaveQueue(environment: Draft, { id }: DeploymentState): void {
  if (environment.queue.length > 0)
    environment.queue = environment.queue.filter((waiter) => waiter.id !== id);
}

function raiseFloor(environment: Draft, sequence: number, by: DeploymentState): void {
  if (environment.floor === null || sequence >= environment.floor.sequence)
    environment.floor = { sequence, setBy: by.id };
}

function highest(sequences: readonly (number | null)[]): number | null {
  return sequences.reduce(
    (top, sequence) => (sequence === null ? top : Math.max(top ?? sequence, sequence)),
    null,
  );
}
