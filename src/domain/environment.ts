import type { UncertaintyCause } from '../contract/index.js';
import { changesTarget, type DeploymentState, hasEnded, isPlainDeploy } from './deployment.js';
import type { EnvironmentEvent, EventOf } from './events.js';
import { evolveDeployment, newDeployment } from './evolve-deployment.js';
import { type Holds, holdsAfterEnd, holdsAfterRelease } from './holds.js';
import {
  type Counters,
  countersAfterGrant,
  countersAfterRequest,
  countersAfterStart,
  countersAfterSuccess,
  shownNumbers,
} from './order.js';
import { isAwaitingApproval } from './policies/approval.js';
import { NO_VERSIONS, type VersionHistory, versionsAfterEnd, versionsAfterStart } from './versions.js';

/** All that decisions need of the live deployment. */
export type LiveSummary = Pick<DeploymentState, 'id' | 'fence' | 'slug' | 'version'> & {
  readonly internal: Pick<DeploymentState['internal'], 'slugGeneration'>;
};

/** All that the rules need to know of one environment. It is plain JSON, which snapshots and views store. */
export interface EnvironmentState<Live extends LiveSummary = DeploymentState> extends Holds {
  readonly project: string;
  readonly name: string;
  /** The fence of the latest claim. */
  readonly fence: number;
  readonly holder: DeploymentState | null;
  /** Rollbacks first, then the rest, then those that await approval, each in order of arrival. */
  readonly queue: readonly DeploymentState[];
  readonly live: Live | null;
  readonly liveUncertain: string | null;
  readonly liveUncertainBecause: UncertaintyCause | null;
  /** Whether a destroy is why nothing is live. */
  readonly destroyed: boolean;
  readonly counters: Counters;
  readonly versions: VersionHistory;
  /** If the latest claim was a rollback's: the waiters that it supersedes. */
  readonly superseding: { readonly rollbackId: string; readonly waiterIds: readonly string[] } | null;
  /** How long a holder that the log has lost could go on working. */
  readonly longestLeaseSeconds: number;
  /** The `afterRecovery` of the latest request that was accepted. */
  readonly afterRecovery?: number;
  /** How many requests have had to wait for approval. */
  readonly approvalRequests?: number;
  /** The latest request that has started to change the target. It outdates those for approval that came before it. */
  readonly overtaker?: { readonly id: string; readonly approvalsBefore: number };
  /** Present if a policy has refused its name, and it has never accepted a request. Lists leave it out. */
  readonly isUnknownName?: true;
  /** A request whose outcome is the next event. A view can be saved between the two. */
  readonly undecided: EventOf<'PublishRequested'> | null;
}

/** An environment as decisions see it. */
export type EnvironmentForRules = EnvironmentState<LiveSummary>;

const NONE: readonly never[] = [];

export function emptyEnvironment(project: string, name: string): EnvironmentState {
  return {
    project,
    name,
    fence: 0,
    holder: null,
    queue: NONE,
    live: null,
    liveUncertain: null,
    liveUncertainBecause: null,
    destroyed: false,
    holds: NONE,
    counters: NONE,
    versions: NO_VERSIONS,
    superseding: null,
    longestLeaseSeconds: 0,
    undecided: null,
  };
}

/** The holder, then the waiters. */
export function activeIn({ holder, queue }: EnvironmentForRules): readonly DeploymentState[] {
  return holder ? [holder, ...queue] : queue;
}

export function findActive(
  environment: EnvironmentForRules,
  deploymentId: string,
): DeploymentState | undefined {
  if (environment.holder?.id === deploymentId) return environment.holder;
  return environment.queue.find((waiter) => waiter.id === deploymentId);
}

export interface EnvironmentChange<Live extends LiveSummary = DeploymentState> {
  readonly environment: EnvironmentState<Live | DeploymentState>;
  /** The waiter or holder that the event made, changed or ended. */
  readonly deployment?: DeploymentState;
}

type Draft = { -readonly [Field in keyof EnvironmentForRules]: EnvironmentForRules[Field] };

export function evolveEnvironment<Live extends LiveSummary>(
  before: EnvironmentState<Live>,
  event: EnvironmentEvent,
  revision: number,
): EnvironmentChange<Live> {
  // Any event settles the request before it.
  const environment = { ...before, undecided: event.type === 'PublishRequested' ? event : null };
  switch (event.type) {
    case 'PublishRequested':
      environment.counters = countersAfterRequest(before.counters, event);
      return { environment };
    case 'PublishRejected':
      if (event.data.denial?.rule === 'onlyEnvironments' && before.longestLeaseSeconds === 0)
        environment.isUnknownName = true;
      return { environment };
    case 'HoldReleased':
      return { environment: { ...environment, ...holdsAfterRelease(before, event.data.deploymentId) } };
    case 'LateResultReported':
      if (changesTarget(event.data)) doubtLive(environment, event.data.deploymentId, 'late_result');
      return { environment };
    case 'DeploymentQueued':
    case 'ApprovalRequested':
    case 'ApprovalGiven':
    case 'ApprovalDeclined':
    case 'DeploymentApproved':
    case 'PolicyOverridden':
    case 'ActionDenied':
    case 'DeploymentClaimed':
    case 'StartPostponed':
    case 'DeploymentStarted':
    case 'DeploymentHeartbeat':
    case 'CancellationRequested':
    case 'DeploymentSucceeded':
    case 'DeploymentFailed':
    case 'DeploymentCancelled':
    case 'DeploymentSuperseded':
    case 'DeploymentAbandoned': {
      const id = event.data.deploymentId;
      const subject = findActive(before, id) ?? accept(environment, before.undecided, event, id);
      const deployment = evolveDeployment(subject, event, revision, before.live?.version);
      if (event.type === 'DeploymentClaimed') grant(environment, deployment, event);
      else if (event.type === 'DeploymentQueued') enqueue(environment, deployment);
      else if (hasEnded(deployment)) remove(environment, deployment);
      else if (event.type === 'DeploymentApproved' || !subject.approval !== !deployment.approval)
        requeue(environment, deployment);
      else if (subject === before.holder) environment.holder = deployment;
      else environment.queue = before.queue.map((waiter) => (waiter === subject ? deployment : waiter));

      if (subject.startedAt === null && deployment.startedAt !== null) {
        environment.counters = countersAfterStart(environment.counters, deployment, event.v);
        environment.versions = versionsAfterStart(environment.versions, deployment);
        noteOvertaker(environment, deployment);
      }
      return { environment, deployment };
    }
  }
}

function accept(
  environment: Draft,
  requested: EventOf<'PublishRequested'> | null,
  outcome: EnvironmentEvent,
  id: string,
): DeploymentState {
  if (requested?.data.deploymentId !== id) {
    throw new Error(
      `${outcome.type} names ${id}, which is neither waiting for nor holding ${outcome.project} ${outcome.environment}.`,
    );
  }
  const { counters, queue, longestLeaseSeconds } = environment;
  environment.longestLeaseSeconds = Math.max(longestLeaseSeconds, requested.data.leaseSeconds);
  environment.afterRecovery = requested.data.afterRecovery;
  if (environment.isUnknownName) environment.isUnknownName = undefined;
  return newDeployment(requested, id, {
    approvalsBefore: environment.approvalRequests,
    tokenHash: outcome.secrets?.tokenHash,
    waitingSince: outcome.type === 'DeploymentQueued' ? outcome.data.waitingSince : undefined,
    outdates: requested.data.rollbackTo
      ? { numbers: shownNumbers(counters), waiterIds: queue.filter(isPlainDeploy).map((waiter) => waiter.id) }
      : undefined,
  });
}

function enqueue(environment: Draft, deployment: DeploymentState): void {
  const { queue } = environment;
  const rank = (waiter: DeploymentState): number =>
    isAwaitingApproval(waiter) ? 2 : waiter.rollbackTo ? 0 : 1;
  const place = queue.findLastIndex((waiter) => rank(waiter) <= rank(deployment)) + 1;
  environment.queue = queue.toSpliced(place, 0, deployment);
}

/** Moves a waiter that has begun or ended its wait for approval. */
function requeue(environment: Draft, deployment: DeploymentState): void {
  if (isAwaitingApproval(deployment)) environment.approvalRequests = (environment.approvalRequests ?? 0) + 1;
  leaveQueue(environment, deployment);
  enqueue(environment, deployment);
}

function noteOvertaker(environment: Draft, started: DeploymentState): void {
  const { approvalsBefore = 0 } = started.internal;
  if (changesTarget(started) && approvalsBefore > (environment.overtaker?.approvalsBefore ?? 0))
    environment.overtaker = { id: started.id, approvalsBefore };
}

function grant(environment: Draft, deployment: DeploymentState, event: EventOf<'DeploymentClaimed'>): void {
  environment.fence = event.data.fence;
  environment.holder = deployment;
  leaveQueue(environment, deployment);
  environment.counters = countersAfterGrant(environment.counters, deployment, environment.queue, event.v);
  const waiterIds = deployment.internal.outdates?.waiterIds;
  environment.superseding = waiterIds?.length ? { rollbackId: deployment.id, waiterIds } : null;
}

function remove(environment: Draft, ended: DeploymentState): void {
  if (environment.holder?.id === ended.id) environment.holder = null;
  else leaveQueue(environment, ended);
  // What never ran cannot have touched the target.
  if (ended.startedAt === null) return;
  const { status } = ended;
  Object.assign(environment, holdsAfterEnd(environment, ended));
  if (status === 'succeeded') environment.counters = countersAfterSuccess(environment.counters, ended);
  if (!changesTarget(ended)) return;

  environment.versions = versionsAfterEnd(environment.versions, ended);
  if (status === 'failed' || status === 'cancelled' || status === 'abandoned') {
    doubtLive(environment, ended.id, status);
  } else {
    environment.destroyed = ended.kind === 'destroy';
    environment.live = environment.destroyed ? null : ended;
    environment.liveUncertain = environment.liveUncertainBecause = null;
  }
}

function doubtLive(environment: Draft, deploymentId: string, cause: UncertaintyCause): void {
  environment.liveUncertain = deploymentId;
  environment.liveUncertainBecause = cause;
}

function leaveQueue(environment: Draft, { id }: DeploymentState): void {
  if (environment.queue.length > 0)
    environment.queue = environment.queue.filter((waiter) => waiter.id !== id);
}
